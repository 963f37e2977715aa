"""Which entries are unfolded."""

from collections.abc import Iterable
from functools import lru_cache

from grokview.render.entries import is_open_at_first
from grokview.render.groups import Group
from grokview.store.model.entries import Entry

_REMEMBERED_ENTRIES = 400


def _is_open_at_first(entry: Entry, _revision: int) -> bool:
    """The revision is unused, but is a part of the key under which the answer is cached."""
    return is_open_at_first(entry)


def can_fold(entry: Entry) -> bool:
    return isinstance(entry, Group) or entry.kind not in ("interruption", "warning", "notice")


class Folds:
    """The user's choices, by the entries' keys, so that they outlast a reading of the session."""

    def __init__(self) -> None:
        self._chosen: dict[str, bool] = {}
        self._is_open_at_first = lru_cache(_REMEMBERED_ENTRIES)(_is_open_at_first)

    def is_open(self, entry: Entry) -> bool:
        chosen = self._chosen.get(entry.key)
        return self._is_open_at_first(entry, entry.revision) if chosen is None else chosen

    def was_unfolded(self, entry: Entry) -> bool:
        return self._chosen.get(entry.key, False)

    def set_open(self, entry: Entry, is_open: bool) -> None:
        self._chosen[entry.key] = is_open
        if isinstance(entry, Group) and not is_open:
            self._forget(entry.members)

    def toggle_all(self, entries: Iterable[Entry]) -> None:
        """Unfold them all or, if they all are, fold them as they were at first."""
        foldable = [entry for entry in entries if can_fold(entry)]
        if not all(map(self.is_open, foldable)):
            self._chosen |= {entry.key: True for entry in foldable}
            return
        self._forget(foldable)
        if all(map(self.is_open, foldable)):  # nothing in them starts folded
            details = [entry for entry in foldable if entry.kind not in ("user", "assistant")]
            self._chosen |= {entry.key: False for entry in details or foldable}

    def _forget(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._chosen.pop(entry.key, None)
