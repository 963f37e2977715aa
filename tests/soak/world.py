"""All that the steps and checks of one trial share."""

from dataclasses import dataclass

from tests.rig.grok import Rig
from tests.soak.dice import Dice
from tests.soak.findings import Report
from tests.soak.programs import Grok, Grokview
from tests.soak.project import Project
from tests.soak.scripts import Scripts
from tests.soak.sessions import Session
from tests.soak.truth import Pen, Truth

FIRST_HARD_SEED = 1000
SUBDIRECTORY_EVERY = 5  # seeds, of those that are not hard


@dataclass(frozen=True)
class Profile:
    """How one seed's trial differs from another's, beyond its dice.

    A hard trial adds a search_replace of a whole file, a user who reverts an edit, files rewound
    under a live grok, undos in a row, and more of grok's own rewinds.
    """

    is_hard: bool
    in_subdirectory: bool

    @classmethod
    def of(cls, seed: int) -> "Profile":
        is_hard = seed >= FIRST_HARD_SEED
        return cls(is_hard, in_subdirectory=not is_hard and seed % SUBDIRECTORY_EVERY == 0)


class World:
    def __init__(self, rig: Rig, report: Report) -> None:
        self.rig = rig
        self.report = report
        self.profile = Profile.of(report.seed)
        self.dice = Dice(report.seed)
        self.pen = Pen(self.dice)
        self.project = Project(rig, self.profile.in_subdirectory)
        self.project.create(self.dice, self.pen)
        self.truth = Truth(self.project.root, report)
        self.scripts = Scripts(rig.model, self.pen, report)
        self.grok = Grok(rig, self.project.cwd)
        self.grokview = Grokview(rig, self.project.cwd, report)
        self.sessions: list[Session] = []

    def any_file(self) -> str:
        return self.dice.choice(sorted(self.truth.tree))

    def next_session_name(self) -> str:
        return f"s{len(self.sessions)}"
