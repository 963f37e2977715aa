"""`summary.json`, read with every allowance for damage."""

import os
from pathlib import Path

from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.values import Json, as_dict, as_str, encodable, read_object
from grokview.store.model.clock import parse_time
from grokview.store.model.session import UNTITLED, Session, one_line
from grokview.store.sources.grok.layout import CHAT, LOG, SUMMARY, group_cwd
from grokview.store.sources.grok.origin import origin_id


def session_stamp(directory: str) -> Stamp | None:
    """Return a stamp that changes whenever the session's row might; None if it is gone."""
    return (
        stamp(f"{directory}/{SUMMARY}")
        or stamp(f"{directory}/{LOG}")
        or stamp(f"{directory}/{CHAT}")
    )


def read_session(directory: str) -> Session:
    """Return the session in a directory. If its summary is unusable, its `problem` says so."""
    summary = read_object(f"{directory}/{SUMMARY}")
    problem = "" if summary else _summary_problem(directory)
    summary = summary or {}
    kind = as_str(summary.get("session_kind"))
    hidden = summary.get("hidden")
    updated = parse_time(summary.get("last_active_at")) or parse_time(summary.get("updated_at"))
    if updated is None:
        updated = _modified_at(directory)
    title = as_str(summary.get("generated_title")).strip() or as_str(summary.get("session_summary"))
    title = one_line(title) or _first_prompt(Path(directory))
    parent_id = as_str(summary.get("parent_session_id")) or None
    if parent_id is None and (problem or kind in ("fork", "worktree")):
        parent_id = origin_id(directory)
    return Session(
        id=encodable(os.path.basename(directory)),
        title=title or UNTITLED,
        cwd=as_str(as_dict(summary.get("info")).get("cwd")) or group_cwd(Path(directory).parent),
        path=directory,
        updated_at=updated,
        parent_id=parent_id,
        kind=kind,
        hidden=hidden if isinstance(hidden, bool) else kind.startswith("subagent"),
        created_at=parse_time(summary.get("created_at")) or updated,
        model=as_str(summary.get("current_model_id")),
        branch=as_str(summary.get("head_branch")),
        sandbox=as_str(summary.get("sandbox_profile")),
        title_is_manual=summary.get("title_is_manual") is True,
        problem=problem,
        is_empty=not title and _is_unused(directory, summary),
        source_dir=as_str(summary.get("source_workspace_dir")),
    )


def _is_unused(directory: str, summary: Json) -> bool:
    """Whether nothing has been logged. A fork or a subagent is there on purpose, even so."""
    kind = as_str(summary.get("session_kind"))
    if summary.get("parent_session_id") or kind.startswith(("fork", "subagent")):
        return False
    log = stamp(f"{directory}/{LOG}")  # after a crash, the summary's count may be behind it
    return summary.get("num_messages") == 0 and not (log and log.size)


def without_recaps(summary: Json) -> Json:
    """Return the summary less what describes turns that are being cut off."""
    return {
        name: value
        for name, value in summary.items()
        if name != "last_recap" and not name.startswith("last_turn_summary")
    }


def _modified_at(directory: str) -> float:
    """Return when the log, or else another of the session's files, was last written."""
    found = stamp(f"{directory}/{LOG}") or session_stamp(directory)
    return found.modified_ns / 1e9 if found else 0.0


def _summary_problem(directory: str) -> str:
    state = "is empty or unreadable" if stamp(f"{directory}/{SUMMARY}") else "is missing"
    return f"{SUMMARY} {state}, so grok cannot resume this session. Try `grokview doctor --repair`."


def _first_prompt(directory: Path) -> str:
    """Return the first typed prompt, reading only one slice of the log or the chat history."""
    from grokview.store.sources.grok.chat.reading import ChatFile
    from grokview.store.sources.grok.log.index import LogIndex

    index = LogIndex(directory)
    next(index.scan(), None)
    for span in index.outline.prompts():
        if span.typed and span.preview:
            return span.preview
    chat = ChatFile(directory)
    next(chat.scan(), None)
    for opening in chat.openings:
        if not opening.reason:
            return opening.preview
    return ""
