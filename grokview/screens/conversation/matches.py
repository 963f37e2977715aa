"""Counts the matches of a pattern in a conversation, folded and hidden text included."""

import re
from collections.abc import Callable, Generator
from typing import NamedTuple

from grokview.render.labels import label_of
from grokview.render.lines import Piece
from grokview.screens.conversation.sections import ConversationSections
from grokview.store.model.conversation import Turn
from grokview.store.model.entries import Entry
from grokview.store.model.progress import Slices
from grokview.widgets.flow import Anchor
from grokview.widgets.matching import matches_in


class EntryMatches(NamedTuple):
    key: str
    order: int  # among everything in its section
    total: int


class Match(NamedTuple):
    anchor: Anchor  # of its section
    key: str  # of its entry
    number: int  # among the entry's matches, from 0


def literal_pattern(text: str) -> re.Pattern[str] | None:
    """Return a pattern of the words, in any case and with any spaces between; None if no words."""
    words = [re.escape(word) for word in text.split()]
    return re.compile(r"\s+".join(words), re.IGNORECASE) if words else None


def has_match(entry: Entry, pattern: re.Pattern[str]) -> bool:
    if any(map(pattern.search, entry.text_parts())):
        return True
    has_label = entry.synthetic_reason or entry.label
    return bool(has_label and pattern.search(label_of(entry)))


class Matches:
    """A match is one that the entry shows when it is unfolded."""

    def __init__(
        self,
        pattern: re.Pattern[str],
        sections: ConversationSections,
        unfolded: Callable[[Entry], list[Piece]],
    ) -> None:
        self.pattern = pattern
        self.is_counted = False  # once through, though the session may have grown since
        self._sections = sections
        self._unfolded = unfolded
        self._found: dict[Anchor, list[EntryMatches]] = {}
        self._revisions: dict[Anchor, int] = {}  # of the sections that may still change

    def total(self) -> int:
        return sum(entry.total for entries in self._found.values() for entry in entries)

    def ordinal(self, match: Match) -> int | None:
        """Return the match's number in the whole conversation, from 1; None if it has gone."""
        before = 0
        for anchor in sorted(self._found):
            for entry in self._found[anchor]:
                if (anchor, entry.key) == (match.anchor, match.key):
                    return before + min(match.number + 1, entry.total)
                before += entry.total
        return None

    def count_all(self) -> Slices:
        """Count whatever has not been, or may have changed."""
        sections = self._sections
        parts = sections.parts
        for section in range(len(parts)):
            yield from self.count(section)
            yield section / len(parts)
            if sections.parts is not parts:
                yield from self.count_all()
                return
        anchors = set(map(sections.anchor, range(len(parts))))
        self._found = {anchor: found for anchor, found in self._found.items() if anchor in anchors}
        self.is_counted = True

    def count(self, section: int) -> Generator[float, None, list[EntryMatches]]:
        """Return a section's entries that match. If the sections change meanwhile, return none."""
        sections = self._sections
        parts = sections.parts
        anchor = sections.anchor(section)
        revision = sections.conversation.revision
        if anchor in self._found and self._revisions.get(anchor, revision) == revision:
            return self._found[anchor]
        share = section / len(parts)
        part = parts[section]
        if isinstance(part, Turn):
            for _ in part.read():
                yield share
        if sections.parts is not parts:
            return []
        may_change = sections.may_change(section)
        found = []
        for order, entry in enumerate(sections.everything_in(section)):
            if has_match(entry, self.pattern):
                counts = yield from self.count_pieces(self._unfolded(entry), share)
                # A match that is not drawn, or that two pieces share, still finds its entry.
                found.append(EntryMatches(entry.key, order, max(1, sum(counts))))
            yield share
        self._found[anchor] = found
        if may_change:
            self._revisions[anchor] = revision
        else:
            self._revisions.pop(anchor, None)
        return found

    def count_pieces(self, pieces: list[Piece], share: float) -> Generator[float, None, list[int]]:
        counts = []
        for piece in pieces:
            counts.append(matches_in(piece, self.pattern))
            yield share
        return counts
