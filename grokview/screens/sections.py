"""A conversation as the timeline widget wants it: in sections, filtered and folded."""

from collections.abc import Callable

from grokview.render.entries import is_open_at_first
from grokview.store.chat.reasons import is_injected
from grokview.store.entries import Entry
from grokview.store.log.spans import Branch, Span
from grokview.store.timeline.conversation import Conversation

_READ_AT_ONCE = 1 << 21  # bytes; a larger turn is read in slices behind a notice
_LAST = 2**62
_MOST_WARNINGS = 5
_REMEMBERED = 40


class ConversationSections:
    """The head, then each span and each abandoned branch in the log's order, then warnings."""

    def __init__(self, conversation: Conversation, read_later: Callable[[Span], None]) -> None:
        self.conversation = conversation
        self.show_synthetic = self.show_thoughts = True
        self.parts: list[Span | Branch | None] = []
        self._read_later = read_later
        self._toggled: set[str] = set()
        self._blocks: object = None
        self._shown: dict[int, list[Entry]] = {}
        self._anchors: list[int] = []
        self.update()

    def update(self) -> None:
        """Call it after the conversation, a fold of a branch or a filter has changed."""
        self._shown.clear()
        conversation = self.conversation
        if conversation.blocks is self._blocks:
            return
        self._blocks, spans = conversation.blocks, conversation.outline.spans
        self.parts, self._anchors = [None], [-1]
        for block in conversation.blocks:
            self.parts.append(block)
            if isinstance(block, Span):
                self._anchors.append(block.start)
            else:
                # A branch is shown in one place, though other branches may lie within it.
                self.parts += [spans[position] for position in block.spans]
                self._anchors += [block.offset + at for at in range(len(block.spans) + 1)]
        self.parts.append(None)
        self._anchors.append(_LAST)

    def __len__(self) -> int:
        return len(self.parts)

    def anchor(self, section: int) -> int:
        return self._anchors[section]

    def entries(self, section: int) -> list[Entry]:
        if section not in self._shown:
            part = self.parts[section]
            if isinstance(part, Span) and not self._is_unfolded(part):
                return []
            if len(self._shown) > _REMEMBERED:
                del self._shown[next(iter(self._shown))]
            self._shown[section] = list(filter(self._is_wanted, self._read(section)))
        return self._shown[section]

    def _read(self, section: int) -> list[Entry]:
        part = self.parts[section]
        if isinstance(part, Span) and self.conversation.reader(part).unread_bytes() > _READ_AT_ONCE:
            self._read_later(part)
            notice = Entry("notice", "Reading a long turn…", part.turn, key=str(part.start))
            return self.conversation.entries_so_far(part) or [notice]
        return self.everything_in(section)

    def everything_in(self, section: int) -> list[Entry]:
        """Whether shown or not."""
        conversation, part = self.conversation, self.parts[section]
        if isinstance(part, Span):
            return conversation.entries(part)
        if isinstance(part, Branch):
            return [conversation.branch_entry(part)]
        if section:
            return self._closing_remarks()
        if conversation.outline.provisional:
            return [Entry("notice", "Reading the earlier turns…", key="head+0")]
        return conversation.head()

    def _closing_remarks(self) -> list[Entry]:
        conversation = self.conversation
        warnings = conversation.warnings()
        if len(warnings) > _MOST_WARNINGS:
            more = len(warnings) - _MOST_WARNINGS
            warnings[_MOST_WARNINGS:] = [f"And {more} more: see `grokview doctor`."]
        remarks = [Entry("warning", text, key=f"warning{at}") for at, text in enumerate(warnings)]
        if not conversation.blocks and not conversation.outline.provisional:
            remarks.append(Entry("notice", "No prompts yet.", key="empty"))
        return remarks

    def _is_wanted(self, entry: Entry) -> bool:
        if entry.kind == "reasoning":
            return self.show_thoughts
        hideable = entry.kind == "system" or (
            entry.kind == "user" and is_injected(entry.synthetic_reason) and not entry.starts_turn
        )
        return self.show_synthetic or not hideable

    def _branch_key(self, span: Span) -> str | None:
        branches = self.conversation.outline.branches
        return None if span.branch is None else f"branch{branches[span.branch].offset}"

    def _is_unfolded(self, span: Span) -> bool:
        return span.branch is None or self._branch_key(span) in self._toggled

    def is_open(self, entry: Entry) -> bool:
        if "open" not in entry.source or entry.source["open"][0] != entry.revision:
            entry.source["open"] = entry.revision, is_open_at_first(entry)
        return bool(entry.source["open"][1] != (entry.key in self._toggled))

    def toggle(self, entry: Entry) -> None:
        self._toggled ^= {entry.key}
        if entry.kind == "branch":
            self.update()

    def reveal(self, section: int, entry: Entry) -> None:
        """Unfold an entry, and undo whatever else hides it."""
        part = self.parts[section]
        if isinstance(part, Span) and (branch := self._branch_key(part)):
            self._toggled.add(branch)
        if not self._is_wanted(entry):
            self.show_thoughts |= entry.kind == "reasoning"
            self.show_synthetic |= entry.kind != "reasoning"
        if not self.is_open(entry):
            self.toggle(entry)
        self.update()
