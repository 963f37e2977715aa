"""The files of a compaction: its request, its checkpoint, and its segment with the index."""

import json
import re
from collections import Counter
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, as_dict, as_str, encodable, encode_document
from grokview.store.sources.grok.chat.compactions import read_segment
from grokview.store.sources.grok.chat.items import Item, user_item
from grokview.store.sources.grok.layout import COMPACTION_FILES, REQUESTS, SEGMENTS
from grokview.store.sources.grok.wrappers import SUMMARY_OPENING, is_all_injected

_LARGEST_SEGMENT = 512 << 10
_ROLES = {"system": "System", "user": "Human", "tool_result": "Function"}
_INDEX_HEAD = (
    "# Compaction Segment Index\n\n"
    "| Segment | File | Turns | Approx bytes | Keywords |\n|---|---|---|---|---|\n"
)


def user_info_of(items: list[Item]) -> str:
    return next(
        (i.text for i in items if i.type == "user" and i.text.startswith("<user_info>")), ""
    )


def compacted_history(items: list[Item], summary: str) -> list[Item]:
    """The system prompt, the preamble, the last prompt and the summary."""
    kept = [item for item in items[:1] if item.type == "system"]
    if user_info := user_info_of(items):
        kept.append(user_item(user_info, synthetic_reason="compaction_meta"))
    kept += [item for item in items if item.reason == "project_instructions"]
    typed = [i for i in items if i.type == "user" and not i.reason and not is_all_injected(i.text)]
    kept += [user_item(prompt.text) for prompt in typed[-1:]]
    text = f"{SUMMARY_OPENING} from a summary of its earlier turns.\n\nSummary:\n{summary}"
    return [*kept, user_item(text, synthetic_reason="compaction_meta")]


def compaction_document(
    checkpoint_id: str, prompts_begun: int, history: list[Item], created_at: str
) -> Json:
    return {
        "checkpoint_id": checkpoint_id,
        "prompt_index_at_compaction": prompts_begun,
        "compacted_history": [item.data for item in history],
        "schema_version": 1,
        "created_at": created_at,
        "original_user_info": user_info_of(history),
        "reread_file_paths": [],
    }


def write_compaction(directory: Path, checkpoint: Json, before: list[Item], summary: str) -> None:
    """Safe to repeat after a failure. The request is what lets a rewind be exact later."""
    name, created_at = f"{checkpoint['checkpoint_id']}.json", checkpoint["created_at"]
    request = {
        "schema_version": 2,
        "request_id": checkpoint["checkpoint_id"],
        "created_at": created_at,
        "trigger": "manual",
        "chat_history": [item.data for item in (*before, user_item("Summarise the above."))],
        "summary": summary,
    }
    for folder in (REQUESTS, COMPACTION_FILES, SEGMENTS):
        writing.make_private_directory(directory / folder)
    writing.replace(directory / REQUESTS / name, encode_document(request))
    writing.replace(directory / COMPACTION_FILES / name, encode_document(checkpoint))
    index = read_segment(directory / SEGMENTS / "INDEX.md") or _INDEX_HEAD
    used = re.findall(
        r"segment_(\d+)\.md", " ".join(p.name for p in (directory / SEGMENTS).iterdir())
    )
    number = max(map(int, used), default=-1) + 1
    path = directory / SEGMENTS / f"segment_{number:03}.md"
    segment = encodable(_segment(number, before, summary, created_at)).encode()
    words = list(dict.fromkeys(re.findall(r"[A-Za-z_]{6,}", summary)))[:8]
    keywords = ", ".join(f'"{word}"' for word in words)
    row = f"| {number:03} | {path.name} | {len(before)} | {len(segment)} | {keywords} |\n"
    writing.replace(path, segment)
    try:
        writing.replace(path.with_name("INDEX.md"), (index + row).encode())
    except OSError:
        path.unlink()
        raise


def _segment(number: int, items: list[Item], summary: str, created_at: str) -> str:
    roles = Counter(_ROLES.get(item.type, "Assistant") for item in items)
    tools = Counter(as_str(call.get("name")) for item in items for call in item.calls)
    text = (
        "# HISTORICAL -- DO NOT EDIT\n"
        f"# Compaction segment {number:03} (detail=verbose) of this session.\n"
        "# It is here to be searched and read.\n\n"
        f"## Segment metadata\n- Index: {number:03}\n- Turn count: {len(items)}\n"
        f"- Timestamp: {created_at}\n\n## Turn statistics\n\n"
        f"- Turns: {len(items)} ({', '.join(f'{r}={n}' for r, n in sorted(roles.items()))})\n"
        f"- Tools used: {', '.join(f'{t} ({n})' for t, n in sorted(tools.items())) or 'none'}\n\n"
        f"## Summary (curated by compaction step)\n\n{summary or '(empty)'}\n\n## Verbatim turns\n"
    )
    room = _LARGEST_SEGMENT - len(text.encode(errors="replace")) - 100
    for position, item in enumerate(items):
        turn = f"\n### Turn {position} ({_ROLES.get(item.type, 'Assistant')})\n{_body(item)}\n"
        room -= len(turn.encode(errors="replace"))
        if room < 0:
            omitted = len(items) - position
            note = f"TRUNCATED at {_LARGEST_SEGMENT} bytes, {omitted} turns omitted"
            return f"{text}\n[... {note} ...]\n"
        text += turn
    return text


def _body(item: Item) -> str:
    lines = ["[tool_response]"] * (item.type == "tool_result") + [item.text] * bool(item.text)
    for call in item.calls:
        lines.append(f"[tool_request: {call.get('name')}]")
        lines += [f"- {name}: {value}" for name, value in parsed_arguments(call).items()]
    return "\n".join(lines)


def parsed_arguments(call: Json) -> Json:
    try:
        return as_dict(json.loads(as_str(call.get("arguments"))))
    except ValueError:
        return {}
