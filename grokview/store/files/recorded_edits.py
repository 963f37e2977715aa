"""A file's edits as they were recorded, one after the other, where its whole text is not known."""

import os
from collections.abc import Iterable
from dataclasses import replace

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.files.chain import Chain
from grokview.store.files.net_change import NetChange
from grokview.store.files.trail import Change
from grokview.store.model.diffs import FileDiff, Step
from grokview.store.model.entries import Diff

UNKNOWN = FileState(b"")  # stands for a file that existed


def is_told_only_as_recorded(change: Change, chain: Chain) -> bool:
    """Whether it is a hunk or a blind edit, and the file around it is not known."""
    if change.before is not None and change.after is not None:
        return False
    fragment = chain.fragments.get(change.edit_id)
    return fragment.is_hunk if fragment else change.edit_id in chain.blind_edits


class RecordedEdits:
    def __init__(self, name: str, directory: str, so_far: NetChange | None) -> None:
        self.excerpts: list[Diff] = []
        self._name = name
        self._directory = directory
        self._before: FileState | None = None  # both only tell whether it existed
        self._after = UNKNOWN
        self._moved_from: str | None = None
        self._is_mixed = False
        if so_far and not so_far.is_empty:
            self._note_ends(so_far.before, so_far.after)
            self._add_whole(so_far.before, so_far.after)
            self._is_mixed = so_far.is_mixed

    def add(self, change: Change, chain: Chain) -> None:
        fragment = chain.fragments.get(change.edit_id)
        blind = chain.blind_edits.get(change.edit_id)
        if blind and blind.move and change.after is None and self._before is None:
            self._moved_from = os.path.relpath(blind.move.source, self._directory)
        self._note_ends(change.before, change.after)
        if fragment:
            excerpt = Diff(self._name, fragment.old, fragment.new, fragment.placements)
            self.excerpts.append(excerpt._replace(is_hunk=fragment.is_hunk))
        elif change.before and change.after:
            self._add_whole(change.before, change.after)
            self._is_mixed |= not change.is_proven
        elif change.after and change.after.exists:
            self.excerpts.append(Diff(self._name, "", _text(change.after)))
        elif blind and blind.written:
            self.excerpts.append(Diff(self._name, "", blind.written))

    def _note_ends(self, before: FileState | None, after: FileState | None) -> None:
        self._before = self._before or (ABSENT if before == ABSENT else UNKNOWN)
        self._after = ABSENT if after == ABSENT else UNKNOWN

    def _add_whole(self, before: FileState, after: FileState) -> None:
        excerpt = Diff(self._name, _text(before), _text(after), whole_file=True)
        self.excerpts.append(excerpt._replace(creates=not before.exists, deletes=not after.exists))

    def diff(self, steps: tuple[Step, ...]) -> FileDiff | None:
        """Return None for a file that came and went."""
        if self._before == self._after == ABSENT:
            return None
        return FileDiff(
            self._name,
            self._before or UNKNOWN,
            self._after,
            old_path=self._moved_from,
            mixed=self._is_mixed,
            steps=steps,
            is_known=False,
            excerpts=tuple(self.excerpts),
        )


def _text(state: FileState) -> str:
    return (state.data or b"").decode(errors="replace")


def without_moved_away(files: Iterable[FileDiff]) -> list[FileDiff]:
    """Return the files, with both ends of each move of an unknown text as one rename."""
    by_path = {file.path: file for file in files}
    for file in list(by_path.values()):
        if file.old_path is None:
            continue
        source = by_path.get(file.old_path)
        if source and source.status == "deleted" and not source.is_known:
            del by_path[source.path]
            excerpts = (*source.excerpts, *file.excerpts)
            by_path[file.path] = replace(file, before=UNKNOWN, excerpts=excerpts)
        else:
            by_path[file.path] = replace(file, old_path=None)
    return list(by_path.values())
