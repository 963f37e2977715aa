"""Moves several directories as one, across file systems too.

A directory is renamed if it can be. Otherwise it is copied to a hidden place beside its target,
set aside, compared with the copy, and removed last. A record tells `recover` what was going on.
"""

import contextlib
import errno
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.formats import encode_format, read_format
from grokview.store.disk.sizes import size_of
from grokview.store.disk.trees import copy_tree, is_same_tree, remove_tree
from grokview.store.model.errors import RefusedError, StoreError
from grokview.store.model.progress import Progress

_VERSION = 1
_ADVICE = "Look for folders named .grokview-moving-* among the sessions, then remove it."


@dataclass(frozen=True)
class Move:
    source: str
    target: str


@dataclass(frozen=True, kw_only=True)
class _Record:
    version: int = _VERSION
    token: str  # in the names of the hidden places
    moves: list[Move]


class _Mover:
    """One directory. How far it has come is read from the disk, so that a kill loses nothing."""

    def __init__(self, move: Move, token: str) -> None:
        self.source = Path(move.source)
        self.target = Path(move.target)
        self.aside = self.source.parent / f".grokview-moving-{token}" / self.source.name
        self._copy = self.target.parent / f".grokview-moving-{token}" / self.target.name

    def rename_or_copy(self, progress: Progress) -> None:
        try:
            _rename(self.source, self.target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            self._make_copy(progress)

    def _make_copy(self, progress: Progress) -> None:
        total = max(1, size_of(self.source))
        done = 0

        def on_copied(size: int) -> None:
            nonlocal done
            done += size
            progress(min(1.0, done / total))

        writing.make_private_directory(self._copy.parent)
        copy_tree(self.source, self._copy, on_copied)
        writing.sync_directory(self._copy.parent)

    def set_aside(self) -> None:
        if os.path.lexists(self._copy):
            writing.make_private_directory(self.aside.parent)
            _rename(self.source, self.aside)

    def has_left(self) -> bool:
        is_renamed = os.path.lexists(self.target) and not os.path.lexists(self.source)
        return is_renamed or os.path.lexists(self.aside)

    def publish_copy(self) -> None:
        if not os.path.lexists(self._copy):
            return
        if not is_same_tree(self.aside, self._copy):
            raise RefusedError(
                f"{self.source} differs from the copy that was just made, so nothing was moved. "
                "See that no program is writing to it, then try again."
            )
        _rename(self._copy, self.target)

    def go_back(self) -> None:
        if os.path.lexists(self.aside):
            if os.path.lexists(self.target) and not os.path.lexists(self._copy):
                _rename(self.target, self._copy)
            _rename(self.aside, self.source)
        elif self.has_left():
            _rename(self.target, self.source)

    def tidy(self) -> None:
        remove_tree(self._copy)
        remove_tree(self.aside)
        for hidden in (self._copy.parent, self.aside.parent):
            if hidden.is_dir() and not any(hidden.iterdir()):
                hidden.rmdir()


class Moves:
    """The record is kept in `folder`. The caller keeps other processes out of that."""

    def __init__(self, folder: Path) -> None:
        self._undecided = folder / "moving.json"
        self._decided = folder / "moved.json"

    def is_unfinished(self) -> bool:
        return self._undecided.exists() or self._decided.exists()

    def run(
        self, moves: list[Move], check: Callable[[list[Path]], None], progress: Progress
    ) -> None:
        """Move all or none. `check` is told where the originals then are, and raises to go back."""
        record = _Record(token=os.urandom(4).hex(), moves=moves)
        movers = [_Mover(move, record.token) for move in moves]
        try:
            writing.replace(self._undecided, encode_format(record))
            for done, mover in enumerate(movers):
                mover.rename_or_copy(_share_of(progress, done, len(movers)))
            for mover in movers:
                mover.set_aside()
            check([place for mover in movers for place in (mover.target, mover.aside)])
            self._decide(movers)
        except BaseException:
            with contextlib.suppress(OSError, StoreError):  # the record stays, for `recover`
                if not self._decided.exists():
                    self._go_back(movers)
            raise
        with contextlib.suppress(OSError):  # all has been moved, and `recover` tidies up
            self._finish(movers)

    def recover(self) -> None:
        """Finish moves that were killed after every directory had left; else take them back."""
        if self._undecided.exists():
            movers = _read(self._undecided)
            if all(mover.has_left() for mover in movers):
                with contextlib.suppress(RefusedError):
                    self._decide(movers)
            if not self._decided.exists():
                self._go_back(movers)
        if self._decided.exists():
            self._finish(_read(self._decided))

    def _decide(self, movers: list[_Mover]) -> None:
        for mover in movers:
            mover.publish_copy()
        os.replace(self._undecided, self._decided)

    def _finish(self, movers: list[_Mover]) -> None:
        writing.sync_directory(self._decided.parent)  # before any original is removed
        for mover in movers:
            mover.tidy()
        self._decided.unlink()

    def _go_back(self, movers: list[_Mover]) -> None:
        for mover in reversed(movers):
            mover.go_back()
        for mover in movers:
            mover.tidy()
        self._undecided.unlink(missing_ok=True)


def _share_of(progress: Progress, done: int, count: int) -> Progress:
    return lambda share: progress((done + share) / count)


def _read(path: Path) -> list[_Mover]:
    record = read_format(_Record, path, _VERSION, _ADVICE)
    return [_Mover(move, record.token) for move in record.moves]


def _rename(source: Path, target: Path) -> None:
    if os.path.lexists(target):
        raise RefusedError(f"{target} is in the way of {source}. Move it away, then try again.")
    os.rename(source, target)
    writing.sync_directory(target.parent)
    writing.sync_directory(source.parent)
