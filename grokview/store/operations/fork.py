"""Forking: a new session from all or part of another, which appears whole or not at all."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.lines import foreign_form
from grokview.store.disk.places import Places
from grokview.store.disk.states import read_content
from grokview.store.disk.values import Json, encode_document, read_object
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import UsageError
from grokview.store.model.evidence import Moment
from grokview.store.model.ids import require_uuid
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.session import Session
from grokview.store.operations.interruption import interruption_warning, journal_of
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.items import encode_items
from grokview.store.sources.grok.chat.pruning import load_pruning
from grokview.store.sources.grok.chat.reading import ChatList, damage_in, items_of_line
from grokview.store.sources.grok.companions import copy_companions
from grokview.store.sources.grok.files.inherited import INHERITED
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.history.recovery import history_at
from grokview.store.sources.grok.layout import CHAT, FORK_STATUS, LOG, POINTS, SUMMARY
from grokview.store.sources.grok.listing import require_unused
from grokview.store.sources.grok.log.copying import LogCopy
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.running import running_ids
from grokview.store.sources.grok.session_files import SessionFiles, prompt_at
from grokview.store.sources.grok.summary import read_session, without_recaps
from grokview.store.sources.grok.taken_back import TAKEN_BACK
from grokview.store.sources.grok.writer.publishing import minimal_summary, new_id, published
from grokview.store.transaction.journal import Journal, JournalEntry
from grokview.store.transaction.line_change import is_present

_NOT_INHERITED = ("hidden", "request_id", "agent_id", "attempt_id")
_OF_THE_DIRECTORY = ("prompt_display_cwd", "source_workspace_dir", "git_root_dir", "head_branch")


@dataclass(frozen=True)
class ForkRequest:
    before: int | None = None
    branch: int | None = None
    session_id: str | None = None
    cwd: str | None = None
    worktree: bool = False


@dataclass(frozen=True)
class Fork:
    session: Session
    prompt_count: int
    files_are_newer: bool  # turns that the fork leaves out have edited the workspace
    warnings: tuple[str, ...]


@dataclass
class _Selection:
    lineage: list[Span]
    following: Span | None
    whole: bool
    since: int  # the offset in the log of the first thing that the fork leaves out
    saved: JournalEntry | None = None  # the rewind of ours that abandoned the branch


def fork_session(
    places: Places, session: Session, request: ForkRequest, progress: Progress = unreported
) -> Fork:
    if request.cwd and request.worktree:
        raise UsageError("A fork goes into a worktree or into another directory, not both.")
    session_id = new_id() if request.session_id is None else require_uuid(request.session_id)
    require_unused(places.sessions, session_id)
    journal, running = journal_of(places, session), session.id in running_ids(places.home)
    worktree = None
    if request.worktree:
        from grokview.store.operations.worktree import Worktree

        worktree = Worktree(places, session, session_id)
    cwd = worktree.cwd if worktree else request.cwd or session.cwd
    # A whole log can be copied while it is still being scanned.
    surely_whole = request.before is None and request.branch is None and not running
    with (
        contextlib.ExitStack() as undone_on_failure,
        published(places.sessions, cwd, session_id, session.id) as (draft, destination),
    ):
        with contextlib.ExitStack() as copying:
            if surely_whole:
                log = LogCopy(session, session_id, None)
                copying.enter_context(log.writing(draft / LOG, unreported))
            records = SessionFiles(session, between(progress, 0, 0.9 if surely_whole else 0.5))
            part = _select(records, journal, request.before, request.branch, running)
            if not surely_whole:
                log = LogCopy(session, session_id, None if part.whole else part.lineage)
                copying.enter_context(log.writing(draft / LOG, between(progress, 0.5, 1)))
            warnings = [interruption_warning(places, session) or "", *records.index.warnings()]
            chat = _chat(places, records, part, warnings)
            witness = GrokWitness(records)
            moment = witness.moment_at(part.since)
            if worktree:
                made = worktree.made(witness, moment)
                warnings += undone_on_failure.enter_context(made)
            elif cwd != session.cwd:
                chat = _moved(chat, session.cwd, cwd)
            summary = _summary(places, session, session_id, cwd, part.whole)
            summary |= _worktree_fields(session) if worktree else {"session_kind": "fork"}
            _fill(draft, records, part, summary, chat)
            _pass_on_file_records(draft, witness, part, moment, warnings)
        counts = {"num_messages": log.line_count, "num_chat_messages": chat.count(b"\n")}
        writing.write_new(draft / SUMMARY, encode_document(summary | counts))
        progress(1.0)  # the last chance to cancel
    newer = any(s.edits or s.subagents for s in records.outline.spans if s.start >= part.since)
    return Fork(
        read_session(str(destination)),
        sum(span.is_prompt for span in part.lineage),
        newer and not request.worktree,
        tuple(filter(None, warnings)),
    )


def _select(
    records: SessionFiles, journal: Journal, before: int | None, branch: int | None, running: bool
) -> _Selection:
    outline = records.outline
    part = _Selection(outline.surviving(), None, branch is None, records.index.size)
    if branch is not None:
        if not 0 <= branch < len(outline.branches):
            last = len(outline.branches) - 1
            known = f"Choose from 0 to {last}." if outline.branches else "The session has none."
            raise UsageError(f"There is no abandoned branch {branch}. {known}")
        abandoned = outline.branches[branch]
        part.lineage, part.since = outline.lineage(abandoned.spans[-1]), abandoned.offset
        part.saved = _load_saved(records, journal, abandoned.offset, part.lineage)
    if before is not None and before != sum(span.is_prompt for span in part.lineage):
        part.following = prompt_at(part.lineage, before)
    elif branch is None and running and part.lineage and part.lineage[-1].is_open:
        part.following = part.lineage[-1]
    if part.following:
        part.lineage = outline.lineage(part.following.parent)
        part.whole, part.since = False, part.following.start
    return part


def _load_saved(
    records: SessionFiles, journal: Journal, marker_offset: int, lineage: list[Span]
) -> JournalEntry | None:
    """If the rewind was ours, the journal has the branch's history item for item."""
    for entry in reversed(journal.entries("applied")):
        marker, chat = entry.manifest.line, entry.file_outside_workspace(CHAT)
        if entry.manifest.kind == "rewind" and marker and marker.offset == marker_offset and chat:
            if not is_present(replace(marker, path=str(records.index.path))):
                continue
            lines = (entry.saved(chat) or b"").splitlines(keepends=True)
            items = [item for line in lines for item in items_of_line(line)]
            records.saved_histories.append(Alignment(ChatList(items), lineage))
            return entry
    return None


def _chat(places: Places, records: SessionFiles, part: _Selection, warnings: list[str]) -> bytes:
    stored = read_content(records.directory / CHAT) or b"" if part.whole else b""
    if stored.strip() and not foreign_form(stored):
        warnings += damage_in(stored)
        return stored.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n") + b"\n"
    rules, problems = load_pruning(places.home)
    history = history_at(records, part.lineage, part.following, rules)
    warnings += [*problems, *records.chat[1], *records.current.warnings(), *history.losses]
    return encode_items(history.items)


def _moved(chat: bytes, old_cwd: str, new_cwd: str) -> bytes:
    old, new = (encode_document(cwd)[1:-1] for cwd in (old_cwd, new_cwd))
    if len(old) < 2:
        return chat
    return re.sub(re.escape(old) + rb"(?![\w-]|\.\w)", lambda _: new, chat)


def _fill(draft: Path, records: SessionFiles, part: _Selection, summary: Json, chat: bytes) -> None:
    session_id, lineage = summary["info"]["id"], None if part.whole else part.lineage
    writing.write_new(draft / CHAT, chat)
    copy_companions(records, draft, session_id, lineage)
    status = {"kind": summary["session_kind"], "source_cwd": records.session.cwd}
    status |= {"new_cwd": summary["info"]["cwd"]} | ({} if part.whole else {"truncated": True})
    # With this file grok injects a notice. The model had none then, and it would age every result.
    if part.whole or status["new_cwd"] != status["source_cwd"]:
        writing.write_new(draft / FORK_STATUS, encode_document(status))


def _pass_on_file_records(
    draft: Path, witness: GrokWitness, part: _Selection, moment: Moment, warnings: list[str]
) -> None:
    """Give the fork all that its parent knew about who changed which file."""
    records = witness.records
    writing.write_new(draft / POINTS, _points(records, part, moment, warnings))
    then = part.saved.file_outside_workspace(TAKEN_BACK) if part.saved else None
    now = read_content(records.directory / TAKEN_BACK)
    if taken_back := part.saved.saved(then) if part.saved and then else now:
        writing.write_new(draft / TAKEN_BACK, taken_back)
    inherited = witness.for_fork(None if part.whole else part.lineage, moment)
    if inherited.turns or inherited.former_cwds:
        writing.write_new(draft / INHERITED, inherited.encode())


def _points(
    records: SessionFiles, part: _Selection, moment: Moment, warnings: list[str]
) -> Iterator[bytes]:
    path = records.directory / POINTS
    if part.saved and (saved := part.saved.file_outside_workspace(POINTS)) and saved.old:
        path = part.saved.path / saved.old
    points = Points(path, records.outline, part.lineage, until=part.since)
    warnings += points.warnings
    kept = [point for point in points.all if part.whole or point.is_damaged or point.owner]
    for is_folded, run in groupby(kept, lambda point: point.is_folded_by_us):
        if is_folded:
            yield from (points.line_until(point, moment.time) for point in run)
        else:
            yield from points.lines(list(run))


def _worktree_fields(parent: Session) -> Json:
    """The history keeps its paths, and with these grok maps them into the worktree."""
    shown = (read_object(parent.directory / SUMMARY) or {}).get("prompt_display_cwd")
    return {
        "session_kind": "worktree",
        "prompt_display_cwd": shown or parent.cwd,
        "source_workspace_dir": parent.cwd,
    }


def _summary(places: Places, parent: Session, session_id: str, cwd: str, whole: bool) -> Json:
    inherited = read_object(parent.directory / SUMMARY) or {}
    dropped = _NOT_INHERITED if cwd == parent.cwd else _NOT_INHERITED + _OF_THE_DIRECTORY
    inherited = {name: value for name, value in inherited.items() if name not in dropped}
    now = rfc3339()
    basic = minimal_summary(session_id, cwd, parent.title, parent.model, now)
    # A required field of the wrong type would keep grok from resuming the fork.
    sound = {n: v for n, v in inherited.items() if n not in basic or type(v) is type(basic[n])}
    return {
        **basic,
        **(sound if whole else without_recaps(sound)),
        **{name: basic[name] for name in ("info", "created_at", "updated_at", "last_active_at")},
        "parent_session_id": parent.id,
        "forked_at": now,
        "next_trace_turn": 0,
        "grok_home": str(places.home),
    }
