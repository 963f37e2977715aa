"""Find within a conversation, through folds, filters and abandoned branches."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from grokview.render.labels import label_of
from grokview.screens.conversation.sections import ConversationSections
from grokview.screens.places import Spot
from grokview.store.model.conversation import Turn
from grokview.store.model.entries import Entry
from grokview.store.model.progress import Slices
from grokview.widgets.flow import Place
from grokview.widgets.timeline import Timeline

if TYPE_CHECKING:
    from grokview.store.model.search import Hit

Outcome = Literal["found", "wrapped", "nothing"]


class Found(NamedTuple):
    """What the picker's search found in a session, and the pattern to highlight."""

    hit: Hit
    pattern: re.Pattern[str] | None


def literal_pattern(text: str) -> re.Pattern[str] | None:
    """Return a pattern of the words, in any case and with any spaces between; None if no words."""
    words = [re.escape(word) for word in text.split()]
    return re.compile(r"\s+".join(words), re.IGNORECASE) if words else None


class Finder:
    """Moves a timeline's cursor to the matches of the timeline's pattern."""

    def __init__(self, timeline: Timeline, sections: ConversationSections) -> None:
        self._timeline = timeline
        self._sections = sections
        self._last_match: Place | None = None
        self.outcome: Outcome = "nothing"  # of the last `find`

    def find(self, direction: int, fresh: bool) -> Slices:
        """Go to the next match in a direction. A fresh search includes the cursor's own entry."""
        self.outcome = "nothing"
        cursor = self._timeline.cursor
        if cursor is None:
            return
        last = self._last_match
        is_on_match = not fresh and last is not None and last.start == cursor
        if is_on_match:
            further = self._timeline.match_in(cursor, last, direction)
            if further:
                self._go_to(further, "found")
                return

        current = self._timeline.flow.entry(cursor)
        parts = self._sections.parts
        ahead, wrapped = _sections_in_order(cursor.section, len(parts), direction)
        for searched, section in enumerate(chain(ahead, wrapped)):
            share = searched / len(parts)
            part = parts[section]
            if isinstance(part, Turn):
                for _ in part.read():
                    yield share
            if self._sections.parts is not parts:  # the session changed meanwhile
                yield from self.find(direction, fresh)
                return
            entries = self._sections.everything_in(section)[::direction]
            if searched == 0:
                entries = _starting_at(current, entries)
                if is_on_match:
                    entries = entries[1:]
            if match := self._first_match(entries):
                outcome: Outcome = "found" if searched < len(ahead) else "wrapped"
                self._show(section, match, direction, outcome)
                return
            yield share

    def open_at(self, found: Found) -> Slices:
        """Show the entry that a search hit, or else the likeliest in its turn."""
        hit = found.hit
        if hit.field == "title":
            return
        self._timeline.pattern = found.pattern
        for section, part in enumerate(self._sections.parts):
            if isinstance(part, Turn) and _is_in_turn(hit, part):
                yield from part.read()
                entries = self._sections.everything_in(section)
                if entries:
                    self._show(section, self._likeliest(hit, entries), 1, "found")
                return

    def open_at_spot(self, spot: Spot) -> Slices:
        """Show the spot's call, unfolded, or else its prompt."""
        prompt: tuple[int, Entry] | None = None
        for section, part in enumerate(self._sections.parts):
            if not isinstance(part, Turn) or not spot.is_in(part):
                continue
            yield from part.read()
            for entry in self._sections.everything_in(section):
                if _is_call_of(spot, entry):
                    self._show_at_top(section, entry)
                    return
                if prompt is None and entry.starts_turn:
                    prompt = (section, entry)
        if prompt:
            self._show_at_top(*prompt)

    def _show_at_top(self, section: int, entry: Entry) -> None:
        self._show(section, entry, 1, "found")
        if cursor := self._timeline.cursor:
            self._timeline.go_to(cursor, at_top=True)

    def _likeliest(self, hit: Hit, entries: Sequence[Entry]) -> Entry:
        if hit.position >= 0:
            for entry in entries:
                if entry.position == hit.position:
                    return entry
        return self._first_match(entries) or entries[0]

    def _first_match(self, entries: Sequence[Entry]) -> Entry | None:
        pattern = self._timeline.pattern
        if pattern is None:
            return None
        for entry in entries:
            if any(map(pattern.search, entry.text_parts())):
                return entry
            has_label = entry.synthetic_reason or entry.label
            if has_label and pattern.search(label_of(entry)):
                return entry
        return None

    def _show(self, section: int, entry: Entry, direction: int, outcome: Outcome) -> None:
        self._sections.reveal(section, entry)
        keys = [shown.key for shown in self._sections.entries(section)]
        if entry.key in keys:
            place = Place(section, keys.index(entry.key))
            self._go_to(self._timeline.match_in(place, None, direction) or place, outcome)

    def _go_to(self, place: Place, outcome: Outcome) -> None:
        self._last_match = place
        self.outcome = outcome
        self._timeline.go_to(place)


def _sections_in_order(start: int, count: int, direction: int) -> tuple[range, range]:
    """Return the sections from `start` to one end, and those from the other end back to it."""
    if direction > 0:
        return range(start, count), range(start + 1)
    return range(start, -1, -1), range(count - 1, start - 1, -1)


def _starting_at(first: Entry, entries: Sequence[Entry]) -> Sequence[Entry]:
    """Return the entries from `first` on; all of them if it is not there."""
    for number, entry in enumerate(entries):
        if entry.key == first.key:
            return entries[number:]
    return entries


def _is_call_of(spot: Spot, entry: Entry) -> bool:
    if spot.subagent_id:
        return entry.subagent is not None and entry.subagent.session_id == spot.subagent_id
    return bool(spot.call_id) and entry.tool is not None and entry.tool.id == spot.call_id


def _is_in_turn(hit: Hit, turn: Turn) -> bool:
    has_no_position = hit.position < 0  # its text is not in the log
    if has_no_position and hit.prompt_index == turn.prompt_index:
        return True
    return turn.holds(hit.position)
