"""`Outcome`: the files as one session left them, though later work may have overwritten them."""

import contextlib
import os
from collections.abc import Iterator

from grokview.store.checkpoints.marks import DamagedCheckpointsError
from grokview.store.disk.paths import is_within
from grokview.store.disk.states import ABSENT, FileState, read_state
from grokview.store.files.disk_times import DiskTimes
from grokview.store.files.prompt_diffs import tally_of
from grokview.store.files.prompt_history import PromptHistory
from grokview.store.files.tally import FileTally
from grokview.store.files.versions import state_of
from grokview.store.model.progress import Progress


class Outcome:
    """A file's *name* here starts at the top of the repository, so that worktrees share it."""

    def __init__(
        self, history: PromptHistory, shared_prompts: int, end: float, progress: Progress
    ) -> None:
        """`end` is when the session's last turn ended."""
        self.history = history
        self.end = end
        self.top = history.witness.top
        self._shared_prompts = shared_prompts
        # After the last shared prompt, abandoned turns may have left edits on one side only.
        first = max(0, shared_prompts - 1)
        self.tally = tally_of(history, first, None, progress=progress, with_others=False)
        count = history.witness.prompt_count
        self._marks = history.during(count - 1).marks if count else None
        self._times = DiskTimes(self.top, end)

    def names(self) -> Iterator[str]:
        """Yield the names of the files that it changed."""
        for path, file in self.tally.files.items():
            if file.last:
                yield os.path.relpath(path, self.top) if is_within(path, self.top) else path

    def path_of(self, name: str) -> str:
        return os.path.join(self.top, name)

    def record_of(self, name: str) -> FileTally | None:
        file = self.tally.files.get(self.path_of(name))
        return file if file and file.last else None

    def state(self, name: str, other: "Outcome") -> FileState | None:
        """Return a file that one of the two changed, as this one left it. None is unknown."""
        path = self.path_of(name)
        if exact := self._still_on_disk(path) or self._in_last_checkpoint(name):
            return exact
        own = self.record_of(name)
        if own and own.last:
            return own.last.after
        others = other.record_of(name)
        assert others and others.first and others.last
        is_same_file = path == other.path_of(name)
        if is_same_file and self.end < others.last.start:
            return other._found_after(self.end, path)
        if self._shared_prompts:
            return others.first.before  # as it was when they parted
        if is_same_file:
            return others.last.after
        return self._in_git(path) or _read(path)

    def _still_on_disk(self, path: str) -> FileState | None:
        if self.history.workspace.why_unusable() or self._times.may_have_changed(path):
            return None
        return _read(path)

    def _in_last_checkpoint(self, name: str) -> FileState | None:
        marks = self._marks
        own = self.record_of(name)
        # A subagent or an abandoned turn may have changed it after the last turn's end.
        if marks is None or (own and own.last and own.last.start > marks.end.time):
            return None
        with contextlib.suppress(DamagedCheckpointsError):  # the tally's warnings tell of it
            return marks.state(marks.end, self.path_of(name))
        return None

    def _found_after(self, time: float, path: str) -> FileState | None:
        """Return what this session's first change after a time found."""
        for index in self.history.witness.prompts_that_may_edit(path):
            if index >= self._shared_prompts - 1:
                for change in self.history.during(index).chain(path).changes:
                    if change.start > time:
                        return change.before
        return None

    def _in_git(self, path: str) -> FileState | None:
        return state_of(self.history.versions(0, self.end).in_git(path))


def _read(path: str) -> FileState | None:
    with contextlib.suppress(OSError):
        return read_state(path)
    return ABSENT if os.path.isdir(path) or not os.path.lexists(path) else None
