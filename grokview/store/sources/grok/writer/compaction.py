"""What a compaction makes: the shorter history, its files, and its records in the log."""

from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, encode_document
from grokview.store.sources.grok.chat.items import Item, leading_system_item, user_item
from grokview.store.sources.grok.layout import COMPACTION_FILES, REQUESTS, SEGMENTS
from grokview.store.sources.grok.wrappers import SUMMARY_OPENING, USER_INFO_OPENING, is_all_injected
from grokview.store.sources.grok.writer.segments import write_segment


def compacted_history(items: list[Item], summary: str) -> list[Item]:
    """Return the system prompt, the preamble, the last prompt and the summary."""
    kept = leading_system_item(items)
    user_info = _user_info_of(items)
    if user_info:
        kept.append(user_item(user_info, synthetic_reason="compaction_meta"))
    kept += [item for item in items if item.reason == "project_instructions"]
    typed = [item for item in items if _is_typed(item)]
    if typed:
        kept.append(user_item(typed[-1].text))
    text = f"{SUMMARY_OPENING} from a summary of its earlier turns.\n\nSummary:\n{summary}"
    kept.append(user_item(text, synthetic_reason="compaction_meta"))
    return kept


def _is_typed(item: Item) -> bool:
    return item.type == "user" and not item.reason and not is_all_injected(item.text)


def _user_info_of(items: list[Item]) -> str:
    for item in items:
        if item.type == "user" and item.text.startswith(USER_INFO_OPENING):
            return item.text
    return ""


def compaction_document(
    compaction_id: str, prompts_begun: int, history: list[Item], created_at: str
) -> Json:
    """Return the content of a compaction file. `history` is the compacted one."""
    return {
        "checkpoint_id": compaction_id,
        "prompt_index_at_compaction": prompts_begun,
        "compacted_history": [item.data for item in history],
        "schema_version": 1,
        "created_at": created_at,
        "original_user_info": _user_info_of(history),
        "reread_file_paths": [],
    }


def compaction_update(document: Json) -> Json:
    """Return the log's update that names a compaction file."""
    compaction_id = document["checkpoint_id"]
    return {
        "sessionUpdate": "compaction_checkpoint",
        "checkpoint_file": f"{COMPACTION_FILES}/{compaction_id}.json",
        "checkpoint_id": compaction_id,
        "prompt_index_at_compaction": document["prompt_index_at_compaction"],
        "schema_version": document["schema_version"],
        "created_at": document["created_at"],
    }


def write_compaction(directory: Path, document: Json, before: list[Item], summary: str) -> None:
    """Write the request, the compaction file and the segment. It is safe to repeat if it fails."""
    compaction_id = document["checkpoint_id"]
    created_at = document["created_at"]
    # The request is what lets a later rewind be exact.
    request = {
        "schema_version": 2,
        "request_id": compaction_id,
        "created_at": created_at,
        "trigger": "manual",
        "chat_history": [item.data for item in (*before, user_item("Summarise the above."))],
        "summary": summary,
    }
    for folder in (REQUESTS, COMPACTION_FILES, SEGMENTS):
        writing.make_private_directory(directory / folder)
    name = f"{compaction_id}.json"
    writing.replace(directory / REQUESTS / name, encode_document(request))
    writing.replace(directory / COMPACTION_FILES / name, encode_document(document))
    write_segment(directory / SEGMENTS, before, summary, created_at)
