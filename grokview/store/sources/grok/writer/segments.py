"""A compaction's segment: the summarised turns as Markdown, listed in an index."""

import re
from collections import Counter
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import as_str, encodable
from grokview.store.sources.grok.chat.compactions import read_segment
from grokview.store.sources.grok.chat.items import Item, ItemType, parsed_arguments
from grokview.store.sources.grok.layout import SEGMENT_INDEX

_LARGEST_SEGMENT = 512 << 10
_ROOM_FOR_NOTE = 100  # bytes, to say that a segment was truncated
_MOST_KEYWORDS = 8
_ROLES: dict[ItemType, str] = {"system": "System", "user": "Human", "tool_result": "Function"}
_INDEX_HEAD = (
    "# Compaction Segment Index\n\n"
    "| Segment | File | Turns | Approx bytes | Keywords |\n|---|---|---|---|---|\n"
)


def write_segment(folder: Path, items: list[Item], summary: str, created_at: str) -> None:
    """Add the next segment and its row in the index: both, or neither."""
    index = read_segment(folder / SEGMENT_INDEX) or _INDEX_HEAD
    number = _next_number(folder)
    path = folder / f"segment_{number:03}.md"
    segment = encodable(_segment(number, items, summary, created_at)).encode()
    row = f"| {number:03} | {path.name} | {len(items)} | {len(segment)} | {_keywords(summary)} |\n"
    writing.replace(path, segment)
    try:
        writing.replace(folder / SEGMENT_INDEX, (index + row).encode())
    except OSError:
        path.unlink()
        raise


def _next_number(folder: Path) -> int:
    names = " ".join(path.name for path in folder.iterdir())
    used = [int(number) for number in re.findall(r"segment_(\d+)\.md", names)]
    return max(used) + 1 if used else 0


def _keywords(summary: str) -> str:
    """Return the first few long words of a summary, quoted."""
    words = list(dict.fromkeys(re.findall(r"[A-Za-z_]{6,}", summary)))
    return ", ".join(f'"{word}"' for word in words[:_MOST_KEYWORDS])


def _segment(number: int, items: list[Item], summary: str, created_at: str) -> str:
    """Return a segment's text, with as many items as fit. grok calls each item a turn here."""
    text = _heading(number, items, summary, created_at)
    room = _LARGEST_SEGMENT - len(text.encode(errors="replace")) - _ROOM_FOR_NOTE
    for position, item in enumerate(items):
        turn = f"\n### Turn {position} ({_role(item)})\n{_body(item)}\n"
        room -= len(turn.encode(errors="replace"))
        if room < 0:
            omitted = len(items) - position
            note = f"TRUNCATED at {_LARGEST_SEGMENT} bytes, {omitted} turns omitted"
            return f"{text}\n[... {note} ...]\n"
        text += turn
    return text


def _heading(number: int, items: list[Item], summary: str, created_at: str) -> str:
    roles = Counter(_role(item) for item in items)
    tools = Counter(as_str(call.get("name")) for item in items for call in item.calls)
    role_counts = ", ".join(f"{role}={count}" for role, count in sorted(roles.items()))
    tool_counts = ", ".join(f"{tool} ({count})" for tool, count in sorted(tools.items()))
    return (
        "# HISTORICAL -- DO NOT EDIT\n"
        f"# Compaction segment {number:03} (detail=verbose) of this session.\n"
        "# It is here to be searched and read.\n\n"
        f"## Segment metadata\n- Index: {number:03}\n- Turn count: {len(items)}\n"
        f"- Timestamp: {created_at}\n\n## Turn statistics\n\n"
        f"- Turns: {len(items)} ({role_counts})\n"
        f"- Tools used: {tool_counts or 'none'}\n\n"
        f"## Summary (curated by compaction step)\n\n{summary or '(empty)'}\n\n## Verbatim turns\n"
    )


def _role(item: Item) -> str:
    return _ROLES.get(item.type, "Assistant")


def _body(item: Item) -> str:
    lines = []
    if item.type == "tool_result":
        lines.append("[tool_response]")
    if item.text:
        lines.append(item.text)
    for call in item.calls:
        lines.append(f"[tool_request: {call.get('name')}]")
        arguments = parsed_arguments(as_str(call.get("arguments")))
        lines += [f"- {name}: {value}" for name, value in arguments.items()]
    return "\n".join(lines)
