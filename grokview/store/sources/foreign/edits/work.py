"""What one span did to files, and how a tool's package tells that."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from grokview.store.disk.states import FileState
from grokview.store.model.evidence import Clue, Command, Edit, Sighting
from grokview.store.model.workspace import Workspace
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.foreign.reader import Record


@dataclass
class Work:
    """Its clues have no prompt's number yet, since a rewind may change that."""

    clues: dict[str, list[Clue]] = field(default_factory=dict)  # by real path, the oldest first
    recorded_paths: dict[str, str] = field(default_factory=dict)  # as the records spell each
    commands: list[Command] = field(default_factory=list)
    # By real path: what reads the tool's own copy of a file from the start of the turn.
    backups: dict[str, Callable[[], FileState | None]] = field(default_factory=dict)
    subagent_ids: dict[str, str] = field(default_factory=dict)  # by the id of each one's calls
    warnings: list[str] = field(default_factory=list)

    def note(self, workspace: Workspace, recorded_path: str, clue: Clue) -> None:
        path = workspace.resolve(recorded_path)
        if isinstance(clue, Edit):
            clue = replace(clue, path=workspace.spelled_here(recorded_path))
        self.recorded_paths.setdefault(path, recorded_path)
        self.clues.setdefault(path, []).append(clue)

    def add(self, other: "Work") -> None:
        for path, clues in other.clues.items():
            both = [*self.clues.get(path, []), *clues]
            self.clues[path] = sorted(both, key=_time_of) if path in self.clues else both
        self.recorded_paths = other.recorded_paths | self.recorded_paths
        self.commands += other.commands
        self.backups = other.backups | self.backups
        self.subagent_ids |= other.subagent_ids
        self.warnings += other.warnings

    def first_state(self, path: str) -> FileState | None:
        """Return a file as the turn found it, if that is known."""
        match self.clues.get(path):
            case [Sighting(state=state), *_] | [Edit(before=FileState() as state), *_]:
                return state
        read_backup = self.backups.get(path)
        return read_backup() if read_backup else None


def _time_of(clue: Clue) -> float:
    return clue.time


def edits_among(clues: list[Clue]) -> list[Edit]:
    return [clue for clue in clues if isinstance(clue, Edit)]


class SpanContent(NamedTuple):
    records: list[Record]
    entries: list[ForeignEntry]


class ClueFinder(Protocol):
    """Reads one tool's edits in one session."""

    @property
    def workspace(self) -> Workspace: ...

    def find(self, content: SpanContent) -> Work:
        """Return a span's clues and backups. An edit that failed or never ended gives none."""
