"""A conversation as the timeline widget wants it: in sections, filtered and folded."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from grokview.render.entries import is_open_at_first
from grokview.store.model.conversation import Branch, Conversation, Turn
from grokview.store.model.entries import Entry
from grokview.store.model.reasons import is_injected
from grokview.widgets.flow import Anchor

_READ_AT_ONCE = 1 << 21  # bytes; a larger turn is read in slices behind a notice
_BEFORE_ALL: Anchor = (-1, 0)
_AFTER_ALL: Anchor = (2**62, 0)
_MOST_WARNINGS = 5
_REMEMBERED_SECTIONS = 40
_REMEMBERED_ENTRIES = 400


def _is_open_at_first(entry: Entry, _revision: int) -> bool:
    """The revision is unused, but is a part of the key under which the answer is cached."""
    return is_open_at_first(entry)


class ConversationSections:
    """The head, then each turn and each abandoned branch in the log's order, then warnings."""

    def __init__(self, conversation: Conversation, read_later: Callable[[Turn], None]) -> None:
        self.conversation = conversation
        self.show_synthetic = True
        self.show_thoughts = True
        self.parts: list[Turn | Branch | None] = []  # None for the head and for the warnings
        self._read_later = read_later
        self._toggled: set[str] = set()  # the keys of the entries that the user has toggled
        self._built_from: object = None
        self._shown: dict[int, list[Entry]] = {}
        self._anchors: list[Anchor] = []
        self._is_open_at_first = lru_cache(_REMEMBERED_ENTRIES)(_is_open_at_first)
        self.update()

    def update(self) -> None:
        """Catch up with a change in the conversation, in a branch's fold or in a filter."""
        self._shown.clear()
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
            self._shown[section] = list(filter(self._is_wanted, self._read(section)))
        return self._shown[section]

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

    def _branch_key(self, turn: Turn) -> str | None:
        if turn.branch is None:
            return None
        return self.conversation.branches[turn.branch].entry.key

    def _is_unfolded(self, turn: Turn) -> bool:
        return turn.branch is None or self._branch_key(turn) in self._toggled

    def is_open(self, entry: Entry) -> bool:
        at_first = self._is_open_at_first(entry, entry.revision)
        return not at_first if entry.key in self._toggled else at_first

    def toggle(self, entry: Entry) -> None:
        if entry.key in self._toggled:
            self._toggled.remove(entry.key)
        else:
            self._toggled.add(entry.key)
        if entry.kind == "branch":
            self.update()

    def reveal(self, section: int, entry: Entry) -> None:
        """Unfold an entry, and undo whatever else hides it."""
        part = self.parts[section]
        if isinstance(part, Turn) and (branch := self._branch_key(part)):
            self._toggled.add(branch)
        if entry.kind == "reasoning":
            self.show_thoughts = True
        elif not self._is_wanted(entry):
            self.show_synthetic = True
        if not self.is_open(entry):
            self.toggle(entry)
        self.update()
