"""Chat histories, on disk or in memory, with the places where turns may begin."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from grokview.store.disk import lines as disk_lines
from grokview.store.disk.lines import (
    DECODE_ERRORS,
    ReadMark,
    fault,
    is_blank,
    parse,
    read_lines,
    whole_line,
)
from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.values import as_dicts
from grokview.store.model.errors import describe
from grokview.store.model.progress import Slices
from grokview.store.model.reasons import can_start_turn
from grokview.store.sources.grok.chat.items import Item, ItemType
from grokview.store.sources.grok.chat.legacy import upgrade
from grokview.store.sources.grok.layout import CHAT
from grokview.store.sources.grok.wrappers import COMMAND_OPENING, is_all_injected, preview_of

_SLICE_BYTES = 1 << 17
_NEVER_OPENINGS: tuple[ItemType, ...] = ("assistant", "tool_result", "reasoning")


class Opening(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A user item that may be the one that began a span of the log."""

    position: int
    prompt_index: int | None
    reason: str | None
    preview: str
    is_command: bool
    users_before: int  # how many user items, by which grok tells the age of a result


class ChatSource(ABC):
    """A history whose openings are known, and whose items can be read by position."""

    def __init__(self) -> None:
        self.openings: list[Opening] = []
        self.end = 0
        self._users = 0

    @abstractmethod
    def read(self, start: int, end: int) -> list[Item]: ...

    @abstractmethod
    def position_of(self, number: int) -> int:
        """Return the position of the item that has so many before it."""

    def _note(self, position: int, item: Item) -> None:
        """Add an item to the openings, if it may be one."""
        if item.type != "user":
            return
        self._users += 1
        if item.is_summary:  # the query that compaction repeats ahead of its summary is no turn
            self.openings = [kept for kept in self.openings if kept.prompt_index is not None]
            return
        index = item.prompt_index
        reason = item.reason
        text = item.text
        is_command = False
        if index is None:
            if not can_start_turn(reason):
                return
            if not reason and not item.images and is_all_injected(text):
                return
            is_command = text.startswith(COMMAND_OPENING) or reason == "direct_bash"
        opening = Opening(
            position=position,
            prompt_index=index,
            reason=reason,
            preview=preview_of(text),
            is_command=is_command,
            users_before=self._users - 1,
        )
        self.openings.append(opening)


class ChatList(ChatSource):
    """A history in memory. Positions are list indexes."""

    def __init__(self, items: list[Item]) -> None:
        super().__init__()
        self.items = items
        self.end = len(items)
        for position, item in enumerate(items):
            self._note(position, item)

    def read(self, start: int, end: int) -> list[Item]:
        return self.items[start:end]

    def position_of(self, number: int) -> int:
        return number


class _Skimmed(msgspec.Struct, gc=False):
    type: Any = None


_skim = msgspec.json.Decoder(_Skimmed).decode


class ChatScanState(msgspec.Struct):
    """What a scan of the chat has learned, beside its openings."""

    end: int
    users: int
    warnings: list[str]


class ChatFile(ChatSource):
    """The history on disk, of which only the outline is in memory. Positions are byte offsets."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.path = directory / CHAT
        self.warnings: list[str] = []
        self.stamp: Stamp | None = None
        self._mark = ReadMark()

    @property
    def size(self) -> int:
        return self.end

    @property
    def is_sound(self) -> bool:
        """Whether the scan could read every line, to the very end."""
        return not self.warnings and self.stamp is not None and self.stamp.size == self.end

    def state(self) -> ChatScanState:
        return ChatScanState(self.end, self._users, self.warnings)

    def resume(self, state: ChatScanState) -> None:
        self.end = state.end
        self._users = state.users
        self.warnings = state.warnings

    def is_rewritten(self) -> bool:
        """Whether the file has changed in some other way than by growing."""
        now = stamp(self.path)
        if now == self.stamp:
            return False
        if now and self.stamp and now.size == self.stamp.size:
            return True
        return not self._mark.holds(self.path)

    def scan(self) -> Slices:
        """Take in the lines that have been appended."""
        self.stamp = stamp(self.path)
        pause_at = self.end + _SLICE_BYTES
        try:
            for start, end, line in read_lines(self.path, self.end):
                if not self._take(start, line):
                    break
                self.end = end
                if end >= pause_at:
                    pause_at = end + _SLICE_BYTES
                    size = self.stamp.size if self.stamp else end
                    yield min(1.0, end / max(1, size))
        except FileNotFoundError:
            pass
        except OSError as error:
            self.warnings = [f"Cannot read {describe(error)}."]
        self._mark.move(self.path, self.end)

    def _take(self, offset: int, line: bytes | None) -> bool:
        """Note one line. Return False if its writer has not finished it."""
        try:
            if _skim(line or b"").type in _NEVER_OPENINGS:
                return True
        except DECODE_ERRORS:
            pass
        for item in items_of_line(line):
            if not item.data:
                if line and not line.endswith(b"\n"):
                    return False
                self.warnings.append(damage_message(offset, line))
            self._note(offset, item)
        return True

    def read(self, start: int, end: int) -> list[Item]:
        if self.is_rewritten():
            return []  # the positions mean nothing now
        try:
            return self.read_surely(start, end)
        except OSError:
            return []

    def read_surely(self, start: int, end: int) -> list[Item]:
        """The same, but a failure is raised. The caller checks that the file has not changed."""
        lines = read_lines(self.path, start, end)
        return [item for _, _, line in lines for item in items_of_line(line)]

    def position_of(self, number: int) -> int:
        for start, _, line in read_lines(self.path, 0, self.end):
            if number <= 0:
                return start
            number -= len(items_of_line(line))
        return self.end


class LongChat(ChatSource):
    """A sound history on disk that is too long to load, for a plan: no failure is passed over."""

    def __init__(self, file: ChatFile) -> None:
        super().__init__()
        self.openings = list(file.openings)
        self.end = file.end
        self._file = file

    def read(self, start: int, end: int) -> list[Item]:
        return self._file.read_surely(start, end)

    def position_of(self, number: int) -> int:
        return self._file.position_of(number)


def damage_message(offset: int, line: bytes | None) -> str:
    return f"The line at byte {offset} of {CHAT} {fault(line)}, and was skipped."


def damage_in(chat: bytes) -> list[str]:
    """Return the warnings about a history, without the cost of loading it."""
    found = []
    offset = 0
    for whole in chat.split(b"\n"):
        line = whole if len(whole) <= disk_lines.LONGEST_LINE else None
        try:
            _skim(line or b"")
        except DECODE_ERRORS:
            if not is_blank(line) and not parse(line):
                found.append(damage_message(offset, line))
        offset += len(whole) + 1
    return found


def items_of_line(line: bytes | None) -> list[Item]:
    """Return a line's items: one as a rule, but an old line can hold several.

    A damaged line becomes an item without data, so that a rewrite still carries it.
    """
    if line is None:  # too long to hold
        return [Item({}, b"")]
    data = parse(line)
    if not data:
        return [] if is_blank(line) else [Item({}, whole_line(line))]
    *inline, own = upgrade(data)
    if not inline:
        return [Item(own, whole_line(line))]
    return [*(Item(part, b"") for part in inline), Item(own, whole_line(line))]


def items_of_values(values: Iterable[object]) -> list[Item]:
    """Return the history inside a compaction file or a compaction request."""
    return [Item(part) for value in as_dicts(list(values)) for part in upgrade(value)]


def load_chat(path: Path) -> tuple[list[Item], list[str]]:
    """Return a whole history, and the warnings about it. A missing file is an empty one."""
    items: list[Item] = []
    warnings = []
    try:
        for offset, _, line in read_lines(path):
            read = items_of_line(line)
            if read and not read[-1].data:
                warnings.append(damage_message(offset, line))
            items += read
    except FileNotFoundError:
        pass
    return items, warnings


def count_spoken(chat: bytes | None) -> int:
    """Count the items that are prompts, replies or results, rather than grok's own context."""
    items = (item for line in (chat or b"").splitlines() for item in items_of_line(line))
    return sum(1 for item in items if item.data and item.type != "system" and not item.reason)
