"""Narrowing a revert to one hunk of a diff that the user has seen."""

import hashlib
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from grokview.store.disk.states import FileState
from grokview.store.files.selection import Versions
from grokview.store.files.trail import Change
from grokview.store.model.diffs import Changes, FileDiff, split_lines
from grokview.store.model.errors import StalePlanError, UsageError
from grokview.store.model.reverts import Revert


@dataclass(frozen=True)
class ChosenHunk:
    file: FileDiff
    index: int  # into the file's hunks

    def require_in(self, changes: Changes) -> None:
        """Raise unless the diff is, byte for byte, one of these."""
        file = self.file
        if not 0 <= self.index < len(file.hunks):
            raise UsageError(f"The diff of {file.path} has no hunk {self.index}. Revert the file.")
        seen = (file.path, file.before.data, file.after.data)
        if all(seen != (now.path, now.before.data, now.after.data) for now in changes.files):
            raise StalePlanError(
                f"That is not the diff of {file.path} in those prompts as it is now. "
                "Look at the diff again, and choose the hunk there."
            )

    @property
    def is_whole_file(self) -> bool:
        sides = (self.file.before, self.file.after)
        return any(side.is_link or not side.exists for side in sides)

    @property
    def name(self) -> str:
        return f"{self._diff_name}:{self.index}"

    @property
    def line(self) -> int:
        """Where it begins, from 1, in the file as the prompts left it."""
        return self.file.hunks[self.index].new_start + 1

    @cached_property
    def _diff_name(self) -> str:
        sides = (self.file.before, self.file.after)
        return "-".join(hashlib.sha256(side.data or b"").hexdigest()[:16] for side in sides)

    def may_be_from(self, change: Change) -> bool:
        """Whether a change added or removed a line like one of the hunk's. It decides no write."""
        if change.before is None or change.after is None:
            return True
        hunk = self.file.hunks[self.index]
        removed = split_lines(self.file.before.data)[hunk.old_start : hunk.old_end]
        added = split_lines(self.file.after.data)[hunk.new_start : hunk.new_end]
        before = Counter(split_lines(change.before.data))
        after = Counter(split_lines(change.after.data))
        return any(before[line] != after[line] for line in (*removed, *added))

    def versions(self, reverts: Sequence[Revert]) -> Versions:
        """Return the file with the hunk and without. Both lack the hunks reverted before."""
        names = {revert.hunk for revert in reverts if revert.undone_at is None}
        gone = {n for n in range(len(self.file.hunks)) if f"{self._diff_name}:{n}" in names}
        return Versions(self._without(gone), self._without(gone | {self.index}))

    def _without(self, indexes: Set[int]) -> FileState:
        old = split_lines(self.file.before.data)
        lines = split_lines(self.file.after.data)
        for index in sorted(indexes, reverse=True):
            hunk = self.file.hunks[index]
            lines[hunk.new_start : hunk.new_end] = old[hunk.old_start : hunk.old_end]
        return replace(self.file.after, data=b"".join(lines))
