"""Goes from match to match in a conversation, through folds, filters and abandoned branches."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal

from grokview.screens.conversation.matches import EntryMatches, Match, Matches
from grokview.screens.conversation.sections import ConversationSections
from grokview.store.model.conversation import Turn
from grokview.store.model.progress import Slices
from grokview.widgets.matching import drawn_match
from grokview.widgets.timeline import Timeline

Outcome = Literal["found", "wrapped", "nothing"]


class Finder:
    """Moves a timeline's cursor to the matches of one pattern."""

    def __init__(self, timeline: Timeline, sections: ConversationSections, matches: Matches):
        self._timeline = timeline
        self._sections = sections
        self.matches = matches
        self.current: Match | None = None
        self.outcome: Outcome = "nothing"  # of the last `find`

    def find(self, direction: int) -> Slices:
        """Go to the next match in a direction: from the current one, or else from the cursor."""
        self.outcome = "nothing"
        cursor = self._timeline.cursor
        if cursor is None:
            return
        sections = self._sections
        parts = sections.parts
        selected = self._timeline.flow.entry(cursor)
        start = (sections.order_of(cursor.section, selected), -1 if direction > 0 else 2**62)
        if self.current and self.current.key == selected.key:
            start = (start[0], self.current.number)
        ahead, wrapped = _sections_in_order(cursor.section, len(parts), direction)
        for searched, section in enumerate(chain(ahead, wrapped)):
            found = yield from self.matches.count(section)
            yield searched / len(parts)
            if sections.parts is not parts:  # the session changed meanwhile
                yield from self.find(direction)
                return
            for entry, number in _each_match(found, direction):
                here = (entry.order, number)
                is_past_start = here > start if direction > 0 else here < start
                if searched or is_past_start:
                    self.outcome = "found" if searched < len(ahead) else "wrapped"
                    yield from self.show(section, entry.key, number)
                    return

    def show(self, section: int, key: str, number: int) -> Slices:
        """Unfold an entry, and go to its match of that number."""
        sections = self._sections
        parts = sections.parts
        part = parts[section]
        if isinstance(part, Turn):
            yield from part.read()  # it may have been forgotten since it was counted
        place = sections.reveal(section, key) if sections.parts is parts else None
        if place is None:
            return
        flow = self._timeline.flow
        counts = yield from self.matches.count_pieces(flow.pieces(place), 1.0)
        # It is looked up again, since a key or the session may have moved it meanwhile.
        place = sections.reveal(section, key) if sections.parts is parts else None
        if place:
            self.current = Match(sections.anchor(section), key, number)
            self._timeline.go_to_match(
                drawn_match(flow, place, counts, number, self.matches.pattern)
            )


def _each_match(found: list[EntryMatches], direction: int) -> Iterator[tuple[EntryMatches, int]]:
    for entry in found[::direction]:
        for number in range(entry.total)[::direction]:
            yield entry, number


def _sections_in_order(start: int, count: int, direction: int) -> tuple[range, range]:
    """Return the sections from `start` to one end, and those from the other end back to it."""
    if direction > 0:
        return range(start, count), range(start + 1)
    return range(start, -1, -1), range(count - 1, start - 1, -1)
