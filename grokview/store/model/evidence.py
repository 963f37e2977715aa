"""What a source of evidence can say about files: what it saw, and what the agent did."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from grokview.store.disk.states import FileState
from grokview.store.model.entries import Placement
from grokview.store.model.progress import Progress
from grokview.store.model.reverts import Revert
from grokview.store.model.work import Checkpointing, TurnWork
from grokview.store.model.workspace import Workspace

# How far to believe an edit that says that it made a new file.
#   unchecked: the tool says so of every file that it overwrites
#   unless_known: the tool does not look, but is rarely used on a file that exists
#   or_empty: the tool says the same of a file that was empty
Creation = Literal["unchecked", "unless_known", "or_empty"]


class Moment(NamedTuple):
    """A point between two turns of a session."""

    position: float  # in the source's own order, which is surer than any clock
    time: float


START = Moment(0, 0.0)
NOW = Moment(math.inf, math.inf)


@dataclass(frozen=True, slots=True)
class Sighting:
    """What a file was seen to hold. It says nothing of who made it so."""

    state: FileState
    time: float
    prompt_index: int | None = None
    id: str = ""  # set if going back has to mark it as out of date


@dataclass(frozen=True, slots=True)
class Fragment:
    """A piece of text that was replaced, in a file of which no more was recorded."""

    old: str
    new: str
    placements: tuple[Placement, ...] = ()
    evens_line_ends: bool = False  # the tool gives a file that has one CRLF nothing but CRLF
    is_hunk: bool = False  # as in `Diff`. It has one placement, or none


class Move(NamedTuple):
    """The real paths of a file that was moved, with no record of what it held."""

    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Edit:
    """A change that the agent is recorded to have made. None is a state that was not recorded."""

    time: float
    before: FileState | None = None
    after: FileState | None = None
    fragment: Fragment | None = None  # in place of those two
    creation: Creation | None = None
    is_blind: bool = False  # the tool replaces or removes a file without recording what it held
    written: str = ""  # all that is recorded of a blind edit's text. It is only for show
    move: Move | None = None  # set on both the removal and the arrival
    started: float = 0.0  # when the call began; `time` is when it ended
    between: tuple[float, float] | None = None  # when its two states were seen, for a command
    revert: Revert | None = None  # set if it is no edit of the agent's, but a revert or its undo
    is_confirmed: bool = True  # if not, the agent may never have made it, or not all of it
    prompt_index: int | None = None
    id: str = ""
    has_unique_id: bool = False  # so another session that has its id has a copy of it
    call_id: str = ""  # of the call that made it, as the timeline knows it
    command: str = ""  # set if a command made it
    parallel: tuple[str, ...] = ()  # commands that ran at the same time, and may have had a part
    doubt: str = ""  # why somebody else may have made a command's edit
    path: str = ""  # absolute, with its links intact, since they may have changed since


Clue = Sighting | Edit


def edits_of_revert(revert: Revert, start: float, end: float) -> list[Edit]:
    """Return a revert and its undo as edits, those of the two that came between two times."""
    edits = []
    if start <= revert.time < end:
        edits.append(Edit(revert.time, revert.before, revert.after, revert=revert))
    if revert.undone_at is not None and start <= revert.undone_at < end:
        edits.append(Edit(revert.undone_at, revert.after, revert.before, revert=revert))
    return edits


class Command(NamedTuple):
    text: str
    time: float
    abandoned: bool = False


@dataclass
class Evidence:
    """All that was recorded from one moment on."""

    clues: dict[str, list[Clue]] = field(default_factory=dict)  # by real path, the oldest first
    recorded_paths: dict[str, str] = field(default_factory=dict)  # as the records spell each
    commands: list[Command] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    turns: list[TurnWork] = field(default_factory=list)  # by which checkpoints are found
    taken_back: frozenset[str] = frozenset()  # the ids of commands' edits to leave out


class AbandonedTurn(NamedTuple):
    start: float
    end: float
    counts_under: int | None  # the surviving prompt whose number its clues have
    position: int | None = None  # as in `Turn`; None if a fork has only been told of it


class Rewound(NamedTuple):
    """What rewinds have done to a session."""

    turns: list[AbandonedTurn]
    # By real path, and then by id: the time of each edit that may have been taken back.
    edits: dict[str, dict[str, float]]


class EarlierEvidence(Protocol):
    """What was recorded before one moment. It is read only for the files that are asked for."""

    def paths(self) -> Iterable[str]:
        """Return the real path of every file that has clues."""

    def clues(self, path: str) -> list[Clue]:
        """Return a file's clues, the oldest first, from its last sighting on at the least."""


class Witness(Protocol):
    """A source of evidence about one session."""

    @property
    def workspace(self) -> Workspace: ...

    @property
    def checkpointing(self) -> Checkpointing | None:
        """None if the tool cannot run our hook."""

    def moment_before(self, prompt_index: int) -> Moment:
        """Return the moment just before a prompt. Past the last prompt, that is now."""

    def next_prompt_time(self, moment: Moment) -> float:
        """Return when the prompt after the one at this moment was sent, or infinity."""

    def since(self, moment: Moment, progress: Progress) -> Evidence:
        """Return the evidence from a moment on, less the edits that have been taken back."""

    def before(self, moment: Moment, with_taken_back: bool) -> EarlierEvidence:
        """`with_taken_back` adds the edits that a rewind may have taken back only later."""

    def rewound(self) -> Rewound:
        """Return the turns that were abandoned, and the edits that `since` may have left out."""

    def reverts(self) -> Mapping[str, list[Revert]]:
        """Return each file's reverts by its real path, the oldest first."""
