"""Applying a rewind's plan, unless anything that it read has changed."""

import contextlib
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from grokview.store.disk.places import Places
from grokview.store.disk.values import encode_document, read_object
from grokview.store.files.versions import UNREADABLE
from grokview.store.model.changes import Choice, OtherChange
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import RefusedError, StalePlanError, StoreError, UsageError
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.operations.applying import (
    completed,
    require_no_new_neighbour,
    require_unchanged,
)
from grokview.store.operations.interruption import journal_of
from grokview.store.operations.obstacles import require_clear_ways
from grokview.store.operations.own_marks import own_writes_marked
from grokview.store.operations.rewind import Basis, RewindPlan
from grokview.store.operations.rewind_chat import NewChat
from grokview.store.operations.rewind_check import confirmed
from grokview.store.operations.running_sessions import RunningSessions
from grokview.store.operations.session_writing import (
    RewindFacts,
    SessionGuards,
    chat_last,
    file_write,
    session_write,
    streamed_write,
    writing_to,
)
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, SUMMARY
from grokview.store.sources.grok.log.marker import encode_marker, encode_mode
from grokview.store.sources.grok.state.change import RESOURCES
from grokview.store.sources.grok.state.resources import own_state
from grokview.store.sources.grok.summary import without_recaps
from grokview.store.sources.grok.taken_back import TAKEN_BACK
from grokview.store.transaction.commit import Write, commit
from grokview.store.transaction.line_change import line_to_append
from grokview.store.transaction.manifest import Manifest

_Stream = Callable[[str, Iterable[bytes]], Write]  # makes the write of a file of the session


def apply_rewind(
    places: Places,
    plan: RewindPlan,
    choices: Mapping[str, Choice],
    also: Iterable[str] = (),
    clock: Callable[[], float] = time.time,
    progress: Progress = unreported,
) -> list[str]:
    """Return what else had to be done first."""
    if plan.refusal:
        raise RefusedError(plan.refusal)
    session = plan.session
    choices = completed(plan.files, choices)
    others = _others_named(plan, also)
    if not session.directory.is_dir():
        raise StalePlanError("The session has been deleted, so nothing was written.")
    _require_no_new_grok(places, plan)
    shown = plan
    plan = confirmed(places, shown, others, between(progress, 0, 0.4))
    basis = plan._basis
    assert basis
    if plan is not shown:
        _require_no_new_grok(places, plan)
        others = _others_named(plan, [other.path for other in others])
        progress = between(progress, 0.4, 1)
    with (
        writing_to(places, session) as report,
        own_writes_marked(session),
        contextlib.ExitStack() as spools,
    ):
        directory = basis.files.witness.workspace.directory
        require_unchanged(plan._seen.stamps, plan.files, others, directory, report)
        require_clear_ways(plan.files, choices)
        stream = partial(streamed_write, spools, session)
        writes = [_other_write(other) for other in others]
        writes += _file_writes(plan, basis, choices, partial(stream, between(progress, 0, 0.1)))
        manifest, conversation_writes = _manifest_and_conversation(
            plan, basis, clock(), partial(stream, between(progress, 0.1, 0.3))
        )
        writes += conversation_writes
        directories = basis.files.directories
        if manifest.line or not all(write.changes_nothing for write in writes):
            # A grok that was there all along is known to be idle, and may stay.
            allows_grok = plan.mode == "files" and basis.was_held
            guards = SessionGuards(places, session, allows_grok)
            journal = journal_of(places, session)
            commit(
                journal,
                manifest,
                chat_last(writes),
                guards=guards,
                directories=directories,
                progress=between(progress, 0.3, 1),
            )
    return report + [warning for warning in plan.warnings if warning not in shown.warnings]


def _others_named(plan: RewindPlan, paths: Iterable[str]) -> list[OtherChange]:
    by_path = {other.path: other for other in plan.others}
    named = []
    for path in dict.fromkeys(paths):
        if path not in by_path:
            raise UsageError(f"{path} is not among the files that also changed. See `others`.")
        if not by_path[path].restorable:
            raise UsageError(f"Neither a snapshot nor git has an earlier version of {path}.")
        named.append(by_path[path])
    return named


def _require_no_new_grok(places: Places, plan: RewindPlan) -> None:
    running = RunningSessions(places, plan.session)
    if refusal := running.refusal(plan.mode != "files", plan._seen.mid_turn):
        raise StalePlanError(refusal)
    require_no_new_neighbour(plan.files, running, plan._seen.neighbours)


def _other_write(other: OtherChange) -> Write:
    assert other.earlier
    try:
        earlier = other.earlier.state
    except UNREADABLE as error:
        source = "git" if other.earlier.basis == "git" else other.source
        raise StoreError(f"Cannot read {other.path} from {source}. {error} Leave it out.") from None
    return Write(path=Path(other.real_path), name=other.path, old=other.read_now(), new=earlier)


def _file_writes(
    plan: RewindPlan, basis: Basis, choices: Mapping[str, Choice], stream: _Stream
) -> list[Write]:
    """Return the writes of the workspace's files, and of the session's records of them."""
    files = basis.files
    keeps_conversation = plan.mode == "files"
    restored = files.restored(choices)
    if keeps_conversation and not restored and not files.directory_phrases:
        return []
    restored |= files.reverted
    writes = [file_write(file, choices[file.path]) for file in plan.files]
    points = files.points_after(restored, basis.previous, keeps_conversation)
    if points is not None:
        writes.append(stream(POINTS, points))
    taken_back = files.taken_back_after(restored)
    if taken_back is not None:
        writes.append(session_write(plan.session, TAKEN_BACK, taken_back))
    return writes


def _manifest_and_conversation(
    plan: RewindPlan, basis: Basis, now: float, stream: _Stream
) -> tuple[Manifest, list[Write]]:
    session = plan.session
    manifest = Manifest(
        kind="rewind",
        workspace=basis.files.witness.workspace.root,
        created_at=rfc3339(now),
        facts=RewindFacts(plan.before, plan.mode).as_json(),
    )
    if basis.history is None:
        return manifest, []
    chat = NewChat(session, basis.history)
    chat_write = stream(CHAT, chat.blocks())
    lines = [encode_marker(session.id, basis.cut.markers_before, now)]
    if basis.state.mode_to_log:
        lines.append(encode_mode(session.id, basis.state.mode_to_log, now))
    manifest.line = line_to_append(session.directory / LOG, b"".join(lines))
    resources = own_state(basis.state.files.get(RESOURCES))
    manifest.facts = RewindFacts(plan.before, plan.mode, chat.spoken_count, resources).as_json()
    writes = [session_write(session, name, new) for name, new in basis.state.files.items()]
    writes.append(chat_write)
    log_lines = basis.log_lines + len(lines)
    if summary := _new_summary(plan, chat.item_count, log_lines, manifest.created_at):
        writes.append(session_write(session, SUMMARY, summary))
    return manifest, writes


def _new_summary(plan: RewindPlan, item_count: int, log_lines: int, now: str) -> bytes | None:
    summary = read_object(plan.session.directory / SUMMARY)
    if not summary:
        return None
    changed = {
        "updated_at": now,
        "last_active_at": now,
        "num_messages": log_lines,
        "num_chat_messages": item_count,
    }
    return encode_document(without_recaps(summary) | changed)
