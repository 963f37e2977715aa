"""Find within a conversation, through folds, filters and abandoned branches."""

import re
from itertools import chain
from typing import TYPE_CHECKING

from grokview.render.labels import label_of
from grokview.screens.sections import ConversationSections
from grokview.store.model.conversation import Turn
from grokview.store.model.entries import Entry
from grokview.store.model.progress import Slices
from grokview.widgets.flow import Place
from grokview.widgets.timeline import Timeline

if TYPE_CHECKING:
    from grokview.store.model.search import Hit


def literal_pattern(text: str) -> re.Pattern[str] | None:
    words = [re.escape(word) for word in text.split()]
    return re.compile(r"\s+".join(words), re.IGNORECASE) if words else None


class Finder:
    def __init__(self, timeline: Timeline, sections: ConversationSections) -> None:
        self._timeline, self._sections = timeline, sections
        self._last: Place | None = None
        self.outcome = ""  # found, wrapped or nothing

    def find(self, step: int, fresh: bool) -> Slices:
        """A fresh search begins with the entry under the cursor."""
        timeline, sections = self._timeline, self._sections
        cursor, self.outcome = timeline.cursor, "nothing"
        if cursor is None:
            return
        current, parts = timeline.flow.entry(cursor), sections.parts
        on_match = not fresh and self._last is not None and self._last.start == cursor
        if on_match and (further := timeline.match_in(cursor, self._last, step)):
            self._go(further, "found")
            return
        ahead = range(cursor.section, len(parts) if step > 0 else -1, step)
        around = range(0 if step > 0 else len(parts) - 1, cursor.section + step, step)
        for done, section in enumerate(chain(ahead, around)):
            if isinstance(part := parts[section], Turn):
                yield from (done / len(parts) for _ in part.read())
            if sections.parts is not parts:  # the session changed meanwhile
                yield from self.find(step, fresh)
                return
            entries = sections.everything_in(section)[::step]
            if not done:
                at = next((n for n, entry in enumerate(entries) if entry.key == current.key), 0)
                entries = entries[at + on_match :]
            if entry := next(filter(self._matches, entries), None):
                self.show(section, entry, step, "found" if done < len(ahead) else "wrapped")
                return
            yield done / len(parts)

    def _matches(self, entry: Entry) -> bool:
        pattern = self._timeline.pattern
        named = label_of(entry) if entry.synthetic_reason or entry.label else ""
        return bool(pattern and (pattern.search(entry.full_text()) or pattern.search(named)))

    def open_at(self, hit: "Hit", pattern: re.Pattern[str] | None) -> Slices:
        """Show the entry that a search hit, or else the likeliest in its turn."""
        if hit.field == "title":
            return
        self._timeline.pattern = pattern
        for section, part in enumerate(self._sections.parts):
            if not isinstance(part, Turn):
                continue
            unlogged = hit.position < 0 and part.prompt_index == hit.prompt_index
            if unlogged or part.holds(hit.position):
                yield from part.read()
                entries = self._sections.everything_in(section)
                exact = (entry for entry in entries if entry.position == hit.position >= 0)
                if entry := next(chain(exact, filter(self._matches, entries), entries), None):
                    self.show(section, entry)
                return

    def show(self, section: int, entry: Entry, step: int = 1, outcome: str = "found") -> None:
        self._sections.reveal(section, entry)
        keys = [shown.key for shown in self._sections.entries(section)]
        if entry.key in keys:
            place = Place(section, keys.index(entry.key))
            self._go(self._timeline.match_in(place, None, step) or place, outcome)

    def _go(self, place: Place, outcome: str) -> None:
        self._last, self.outcome = place, outcome
        self._timeline.go_to(place)
