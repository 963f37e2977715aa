"""A conversation as the timeline widget wants it: in sections, filtered, grouped and folded."""

from collections.abc import Callable, Sequence

from grokview.render.entries import Setting
from grokview.render.groups import (
    Group,
    is_told_by,
    stands_out,
    with_openings_grouped,
    with_runs_grouped,
)
from grokview.render.turns import TurnFigures
from grokview.screens.conversation.folds import Folds
from grokview.store.model.conversation import Branch, Conversation, Turn
from grokview.store.model.entries import Entry
from grokview.store.model.reasons import is_injected
from grokview.store.model.usage import Usage
from grokview.widgets.flow import Anchor, Place

_READ_AT_ONCE = 1 << 21  # bytes; a larger turn is read in slices behind a notice
_BEFORE_ALL: Anchor = (-1, 0)
_AFTER_ALL: Anchor = (2**62, 0)
_MOST_WARNINGS = 5
_REMEMBERED_SECTIONS = 40
_LAST_SECTIONS = 3  # the warnings, the last turn, and the one that it may have just ended


class ConversationSections:
    """The head, then each turn and each abandoned branch in the log's order, then warnings."""

    def __init__(self, conversation: Conversation, read_later: Callable[[Turn], None]) -> None:
        self.conversation = conversation
        self.show_synthetic = True
        self.show_thoughts = True
        self.parts: list[Turn | Branch | None] = []  # None for the head and for the warnings
        self.folds = Folds()
        self.settings: dict[str, Setting] = {}  # by key, of the shown entries that have one
        self._read_later = read_later
        self._built_from: object = None
        self._shown: dict[int, list[Entry]] = {}
        self._anchors: list[Anchor] = []
        self.update()

    def update(self) -> None:
        """Catch up with a change in the conversation, in a fold or in a filter."""
        self._shown.clear()
        self.settings.clear()
        conversation = self.conversation
        if conversation.parts is self._built_from:
            return
        self._built_from = conversation.parts
        self.parts = [None]
        self._anchors = [_BEFORE_ALL]
        for part in conversation.parts:
            self.parts.append(part)
            self._anchors.append((part.position, 0))
            if isinstance(part, Branch):
                # A branch is shown in one place, though other branches may lie within it.
                for number, turn in enumerate(part.turns, 1):
                    self.parts.append(turn)
                    self._anchors.append((part.position, number))
        self.parts.append(None)
        self._anchors.append(_AFTER_ALL)

    def __len__(self) -> int:
        return len(self.parts)

    def anchor(self, section: int) -> Anchor:
        return self._anchors[section]

    def entries(self, section: int) -> list[Entry]:
        if section not in self._shown:
            part = self.parts[section]
            if isinstance(part, Turn) and not self._is_unfolded(part):
                return []
            if len(self._shown) > _REMEMBERED_SECTIONS:
                oldest = next(iter(self._shown))
                del self._shown[oldest]
            self._shown[section] = self._rows(section)
        return self._shown[section]

    def may_change(self, section: int) -> bool:
        """Return whether a running session could still add to the section."""
        return section == 0 or section >= len(self.parts) - _LAST_SECTIONS

    def _grouped(self, section: int) -> list[Entry]:
        wanted = list(filter(self._is_wanted, self._read(section)))
        part = self.parts[section]
        is_head = section == 0 or (isinstance(part, Turn) and part.prompt_index is None)
        return with_runs_grouped(with_openings_grouped(wanted, is_head))

    def _rows(self, section: int) -> list[Entry]:
        """Return the entries to show, and note the setting of each."""
        rows: list[Entry] = []
        for entry in self._grouped(section):
            while rows and is_told_by(rows[-1], entry) and not self.folds.was_unfolded(rows[-1]):
                rows.pop()
            if rows and rows[-1].starts_turn:
                self.settings[entry.key] = Setting(follows_band=True)
            rows.append(entry)
            if isinstance(entry, Group):
                members = self._shown_members(entry)
                self.settings |= {member.key: Setting(is_member=True) for member in members}
                rows += members
        part = self.parts[section]
        if rows and isinstance(part, Turn) and self._has_ended(part):
            key = _last_of_turn(part, rows).key
            self.settings[key] = self.settings.get(key, Setting())._replace(figures=_figures(part))
        return rows

    def _shown_members(self, group: Group) -> list[Entry]:
        if self.folds.is_open(group):
            return group.members
        # One that was unfolded on its own stays in view when a growing run takes it in.
        was_unfolded = self.folds.was_unfolded
        return [member for member in group.members if stands_out(member) or was_unfolded(member)]

    def _has_ended(self, turn: Turn) -> bool:
        if not turn.is_prompt or turn.unread_bytes:
            return False
        conversation = self.conversation
        is_last = turn is conversation.parts[-1]
        return turn.end is not None or not (is_last and conversation.is_running)

    def _read(self, section: int) -> Sequence[Entry]:
        part = self.parts[section]
        if isinstance(part, Turn) and part.unread_bytes > _READ_AT_ONCE:
            self._read_later(part)
            notice = Entry(
                "notice",
                "Reading a long turn…",
                prompt_index=part.prompt_index,
                key=str(part.position),
            )
            return part.entries_so_far() or [notice]
        return self.everything_in(section)

    def everything_in(self, section: int) -> Sequence[Entry]:
        """Return a section's entries, with those that a filter or a fold hides."""
        part = self.parts[section]
        if isinstance(part, Turn):
            return part.entries()
        if isinstance(part, Branch):
            return [part.entry]
        if section > 0:
            return self._closing_remarks()
        if self.conversation.is_provisional:
            return [Entry("notice", "Reading the earlier turns…", key="head+0")]
        return self.conversation.head()

    def _closing_remarks(self) -> list[Entry]:
        conversation = self.conversation
        warnings = conversation.warnings()
        if len(warnings) > _MOST_WARNINGS:
            more = len(warnings) - _MOST_WARNINGS
            warnings[_MOST_WARNINGS:] = [f"And {more} more: see `grokview doctor`."]
        remarks = [Entry("warning", text, key=f"warning{at}") for at, text in enumerate(warnings)]
        if not conversation.parts and not conversation.is_provisional:
            remarks.append(Entry("notice", "No prompts yet.", key="empty"))
        return remarks

    def _is_wanted(self, entry: Entry) -> bool:
        if entry.kind == "reasoning":
            return self.show_thoughts
        if entry.kind == "system":
            return self.show_synthetic
        if entry.kind == "user" and is_injected(entry.synthetic_reason):
            return self.show_synthetic or entry.starts_turn
        return True

    def _is_unfolded(self, turn: Turn) -> bool:
        if turn.branch is None:
            return True
        return self.folds.was_unfolded(self.conversation.branches[turn.branch].entry)

    def toggle(self, entry: Entry) -> None:
        self.folds.set_open(entry, not self.folds.is_open(entry))
        if entry.kind == "branch" or isinstance(entry, Group):  # other rows come or go
            self.update()

    def toggle_section(self, section: int) -> None:
        self.folds.toggle_all(each for entry in self._grouped(section) for each in _spread(entry))
        self.update()

    def reveal(self, section: int, key: str) -> Place | None:
        """Unfold an entry, undo whatever else hides it, and return its place."""
        entry = next((entry for entry in self.everything_in(section) if entry.key == key), None)
        if entry is None:
            return None
        part = self.parts[section]
        if isinstance(part, Turn) and part.branch is not None:
            self.folds.set_open(self.conversation.branches[part.branch].entry, True)
        if entry.kind == "reasoning":
            self.show_thoughts = True
        elif not self._is_wanted(entry):
            self.show_synthetic = True
        self.folds.set_open(entry, True)
        for row in self._grouped(section):
            if isinstance(row, Group) and entry in row.members:
                self.folds.set_open(row, True)
        self.update()
        return self.place_of(section, key)

    def place_of(self, section: int, key: str) -> Place | None:
        """Return the place of an entry, or else of the folded group that it is in."""
        place = None
        for number, row in enumerate(self.entries(section)):
            if any(entry.key == key for entry in _spread(row)):
                place = Place(section, number)
        return place

    def order_of(self, section: int, entry: Entry) -> int:
        """Return an entry's number among everything in its section; a group's is its first's."""
        first = entry.members[0] if isinstance(entry, Group) else entry
        keys = [each.key for each in self.everything_in(section)]
        return keys.index(first.key) if first.key in keys else 0

    def last_under(self, place: Place) -> Place:
        """Return the last entry that the one at `place` has unfolded; itself if there is none."""
        entry = self.entries(place.section)[place.entry]
        part = self.parts[place.section]
        if isinstance(entry, Group):
            return place._replace(entry=place.entry + len(self._shown_members(entry)))
        if isinstance(part, Branch) and self.folds.is_open(entry):
            return Place(place.section + len(part.turns), entry=2**62)
        return place


def _spread(row: Entry) -> list[Entry]:
    return [row, *row.members] if isinstance(row, Group) else [row]


def _last_of_turn(turn: Turn, rows: list[Entry]) -> Entry:
    """Return the last row before those that came after the turn's end, such as a compaction."""
    end = turn.end
    last = rows[0]
    for row in rows:
        if end and row.position > end.position:
            break
        last = row
    return last


def _figures(turn: Turn) -> TurnFigures:
    usage = Usage(turn.usage)
    elapsed_ms = turn.end.elapsed_ms if turn.end else None
    return TurnFigures(turn.position, elapsed_ms, usage.cost, usage.cost_is_partial)
