"""Makes the list of entries that the timeline shows for one span."""

from grokview.store.model.entries import FINISHED, SubagentRun
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.timeline.chat_side import ChatSide
from grokview.store.sources.grok.timeline.join import join
from grokview.store.sources.grok.timeline.retold import (
    with_blocks_told_once,
    with_retried_replies_parted,
)


def span_entries(
    span: Span,
    logged: list[GrokEntry],
    stretch: list[GrokEntry],
    chat_side: ChatSide,
    may_go_on: bool,
) -> list[GrokEntry]:
    """Return the `logged` entries joined with the chat's `stretch`, each with its key and flags.

    `may_go_on` says that a running grok may still add to the span.
    """
    logged = with_retried_replies_parted(with_blocks_told_once(logged), stretch)
    entries = _joined(span, logged, stretch, chat_side)
    if span.is_new_model and entries:
        entries.insert(1, GrokEntry("event", label=f"The model is now {span.model}"))
    is_over = not (may_go_on and span.is_open)
    has_unanswered = _mark_unanswered(entries, is_over)
    if has_unanswered and span.is_open:
        entries.append(GrokEntry("interruption", "The turn never finished."))
    if span.is_prompt and span.start == span.end and entries:  # the log is lost
        entries[0].starts_turn = True
    not_logged = [entry for entry in entries if entry.position < 0]
    for number, entry in enumerate(not_logged):
        entry.key = f"{span.start}+{number}"
        entry.prompt_index = span.turn
        if entry.tool:
            entry.tool.is_queued = not is_over and entry.tool.status not in FINISHED
    for entry in entries:
        entry.abandoned = span.branch is not None
    return entries


def mark_outcomes(span: Span, entries: list[GrokEntry], is_running: bool) -> None:
    """Give each subagent and background task the end that the log has for it, in any span."""
    for entry in entries:
        if entry.subagent:
            child = entry.subagent.session_id
            outcome = span.outcomes.get(child)
            so_far = "running" if is_running else "unfinished"
            run = SubagentRun(child, outcome.status if outcome else so_far)
            if run != entry.subagent:
                entry.subagent = run
                entry.revision += 1
        elif entry.tool and entry.task_id in span.outcomes:
            exit_code = span.outcomes[entry.task_id].exit_code
            was_stopped = exit_code is None
            if exit_code != entry.tool.exit_code or was_stopped != entry.tool.was_stopped:
                entry.tool.exit_code = exit_code
                entry.tool.was_stopped = was_stopped
                entry.revision += 1


def mark_waiting(entries: list[GrokEntry], tool_name: str) -> None:
    """Mark the call for which grok wants a permission. It logs no later call until it has one."""
    is_newest = True
    for entry in reversed(entries):
        call = entry.tool
        if call is None:
            continue
        is_asked_about = bool(tool_name) and call.name == tool_name
        is_waiting = is_newest and is_asked_about and call.status not in FINISHED
        if call.awaits_permission != is_waiting:
            call.awaits_permission = is_waiting
            entry.revision += 1
        is_newest = False


def _joined(
    span: Span, logged: list[GrokEntry], stretch: list[GrokEntry], chat_side: ChatSide
) -> list[GrokEntry]:
    """Join each part of a span between compactions with the chat history of its time."""
    first_part, *later_parts = _split_at_compactions(logged)
    entries = join(first_part, stretch, opens_span=True)
    compactions = {compaction.offset: compaction for compaction in span.compactions}
    for boundary, *rest in later_parts:
        compaction = compactions.get(boundary.position)
        injected = chat_side.after_compaction(boundary, compaction) if compaction else []
        entries.append(boundary)
        entries += join(rest, injected, opens_span=False)
    return entries


def _split_at_compactions(entries: list[GrokEntry]) -> list[list[GrokEntry]]:
    """Return the entries in parts. Each but the first begins with a compaction's entry."""
    parts: list[list[GrokEntry]] = [[]]
    for entry in entries:
        if entry.kind == "compaction":
            parts.append([])
        parts[-1].append(entry)
    return parts


def _mark_unanswered(entries: list[GrokEntry], is_over: bool) -> bool:
    """Mark the unfinished calls as unanswered if the turn is over. Return whether any is."""
    has_unfinished = False
    for entry in entries:
        call = entry.tool
        if call and call.status not in FINISHED:
            has_unfinished = True
            if call.unanswered != is_over:
                call.unanswered = is_over
                entry.revision += 1
    return has_unfinished and is_over
