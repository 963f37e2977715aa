"""All that the steps and checks of one trial share."""

import stat
from dataclasses import dataclass

from tests.rig.grok import Rig
from tests.soak.dice import Dice
from tests.soak.findings import Report
from tests.soak.programs import Grok, Grokview
from tests.soak.project import IGNORE_FILE, UNSTORED_FILE, Project
from tests.soak.scripts import Scripts
from tests.soak.sessions import Session
from tests.soak.truth import Pen, Truth, is_text

FIRST_HARD_SEED = 1000
FIRST_HOOKED_SEED = 2000
SUBDIRECTORY_EVERY = 5  # seeds, of those that are not hard


@dataclass(frozen=True)
class Profile:
    """How one seed's trial differs from another's, beyond its dice.

    A hard trial adds a search_replace of a whole file, a user who reverts an edit, files rewound
    under a live grok, undos in a row, and more of grok's own rewinds.

    A hooked trial has checkpoints on, and commands that do far more. Those of odd seeds are hard.
    """

    is_hard: bool
    in_subdirectory: bool
    is_hooked: bool

    @classmethod
    def of(cls, seed: int) -> "Profile":
        is_hooked = seed >= FIRST_HOOKED_SEED
        is_hard = seed % 2 == 1 if is_hooked else seed >= FIRST_HARD_SEED
        in_subdirectory = not is_hard and seed % SUBDIRECTORY_EVERY == 0
        return cls(is_hard, in_subdirectory, is_hooked)


class World:
    def __init__(self, rig: Rig, report: Report) -> None:
        self.rig = rig
        self.report = report
        self.profile = Profile.of(report.seed)
        self.dice = Dice(report.seed)
        self.pen = Pen(self.dice)
        self.project = Project(rig, self.profile.in_subdirectory)
        self.project.create(self.dice, self.pen, has_odd_files=self.profile.is_hooked)
        self.truth = Truth(self.project.root, report)
        self.scripts = Scripts(rig.model, self.pen, report)
        self.grok = Grok(rig, self.project.cwd)
        self.grokview = Grokview(rig, self.project.cwd, report)
        self.sessions: list[Session] = []

    def files(self) -> list[str]:
        """Return the files and links that a command may pick."""
        fixed = {self.project.from_root(name) for name in (IGNORE_FILE, UNSTORED_FILE)}
        return sorted(self.truth.tree.keys() - fixed)

    def text_files(self) -> list[str]:
        truth = self.truth
        regular = [path for path in self.files() if stat.S_ISREG(truth.modes[path])]
        return [path for path in regular if is_text(truth.tree[path])]

    def any_file(self) -> str:
        """Return a file that can be edited as text."""
        return self.dice.choice(self.text_files())

    def next_session_name(self) -> str:
        return f"s{len(self.sessions)}"
