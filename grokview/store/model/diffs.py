"""What prompts changed: each file's two states, and the calls that led from one to the other."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from grokview.store.disk.states import FileState
from grokview.store.model.diffing import Hunk, hunks
from grokview.store.model.entries import Diff
from grokview.store.model.progress import Progress, unreported

Status = Literal["added", "deleted", "modified", "renamed"]

_BINARY_PROBE = 8000  # git looks for a NUL in this many bytes


class Step(NamedTuple):
    """One call of the agent's that changed a file."""

    prompt_index: int | None
    call_id: str
    command: str = ""  # empty for an edit tool
    subagent_id: str = ""  # set if a subagent made the call, which is then in its own timeline
    before: FileState | None = None  # the file around this call; left out of a long range
    after: FileState | None = None


class Diffstat(NamedTuple):
    files: int = 0
    added: int = 0  # lines
    removed: int = 0


def split_lines(data: bytes | None) -> list[bytes]:
    """Return the lines with their endings. Only a line feed ends one, as in git."""
    *ended, last = (data or b"").split(b"\n")
    lines = [line + b"\n" for line in ended]
    if last:
        lines.append(last)
    return lines


@dataclass(frozen=True)
class FileDiff:
    path: str  # from the session's directory
    before: FileState = field(repr=False)
    after: FileState = field(repr=False)
    old_path: str | None = None  # set if it was renamed
    mixed: bool = False  # it may hold changes that are not the agent's
    steps: tuple[Step, ...] = ()
    is_known: bool = True  # if not, its states tell only whether it existed, and it has no hunks
    excerpts: tuple[Diff, ...] = ()  # the replaced pieces of text, if no more than that is known
    is_from_hunks: bool = False  # all but their lines are from the file as it was at another time

    @property
    def status(self) -> Status:
        if self.old_path is not None:
            return "renamed"
        if not self.before.exists:
            return "added"
        return "modified" if self.after.exists else "deleted"

    @property
    def is_binary(self) -> bool:
        sides = (self.before, self.after)
        return any(b"\0" in (side.data or b"")[:_BINARY_PROBE] for side in sides)

    @cached_property
    def hunks(self) -> list[Hunk]:
        """The runs of changed lines, as `split_lines` numbers them. A binary file has none."""
        if self.is_binary or not self.is_known:
            return []
        return hunks(split_lines(self.before.data), split_lines(self.after.data))

    @cached_property
    def _counted_hunks(self) -> list[Hunk]:
        found = list(self.hunks)
        for excerpt in self.excerpts:
            if excerpt.is_hunk or excerpt.whole_file or not excerpt.old:
                found += hunks(split_lines(excerpt.old.encode()), split_lines(excerpt.new.encode()))
            else:
                found += hunks(excerpt.old.split("\n"), excerpt.new.split("\n"))
        return found

    @property
    def added(self) -> int:
        return sum(hunk.new_end - hunk.new_start for hunk in self._counted_hunks)

    @property
    def removed(self) -> int:
        return sum(hunk.old_end - hunk.old_start for hunk in self._counted_hunks)


@dataclass(frozen=True)
class Changes:
    """What one prompt or several changed."""

    files: tuple[FileDiff, ...] = ()  # by the agent
    by_others: tuple[FileDiff, ...] = ()  # in the same time, where that is known
    warnings: tuple[str, ...] = ()  # what cannot be seen
    prefix: str = ""  # the session's directory, from the top of its repository

    @property
    def stat(self) -> Diffstat:
        return stat_of(self)


def stat_of(changes: Changes, progress: Progress = unreported) -> Diffstat:
    """Count the lines, which the first time takes a diff of every file."""
    added = 0
    removed = 0
    for done, file in enumerate(changes.files):
        progress(done / len(changes.files))
        added += file.added
        removed += file.removed
    return Diffstat(len(changes.files), added, removed)
