"""What can be wrong with a session's files, each with the repair that loses nothing."""

import contextlib
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk import writing
from grokview.store.disk.lines import foreign_form, read_range
from grokview.store.disk.values import as_int, decode_text, encode_document, read_object
from grokview.store.model.clock import rfc3339
from grokview.store.sources.grok.chat.compactions import (
    compaction_path,
    summary_of,
    unusable_compaction,
)
from grokview.store.sources.grok.chat.items import Item, encode_items
from grokview.store.sources.grok.chat.pruning import load_pruning
from grokview.store.sources.grok.chat.repair import repair_counts
from grokview.store.sources.grok.history.recovery import lacking_turns, mended_history
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, RESUME_STATUS, SUMMARY
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span
from grokview.store.sources.grok.origin import ORIGIN, origin_id
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.state.plan_file import ancestor_ids, with_plan_of
from grokview.store.sources.grok.writer.compaction import compaction_document
from grokview.store.sources.grok.writer.publishing import minimal_summary

_OPTIONAL_IN_SUMMARY = ("num_chat_messages", "chat_format_version", "last_active_at")
_TELLING_BYTES = 1 << 16  # at a file's start, which show how an editor has saved it


class Fault(NamedTuple):
    problem: str
    repair: Callable[[], str] | None = None  # returns what it did
    note: str = ""  # why there is no repair


def form_faults(directory: Path) -> Iterator[Fault]:
    """Yield the files that cannot even be split into lines. Each repair takes its own lock."""
    for name in (LOG, CHAT, POINTS):
        form = None
        with contextlib.suppress(OSError):
            form = foreign_form(read_range(directory / name, 0, _TELLING_BYTES))
        if form:
            problem = f"{name} {form}, which grok cannot read."
            yield Fault(problem, partial(_convert, directory / name))


def _convert(path: Path) -> str:
    with writing.locked(path):
        return _rewrite(path, re.sub("\r\n?", "\n", decode_text(path.read_bytes())).encode())


def content_faults(home: Path, stored: SessionFiles, running: bool) -> Iterator[Fault]:
    """Yield every other fault. The caller of a repair holds the session's locks."""
    yield from _log_faults(stored, running)
    for span, compaction in stored.compactions.all():
        if stored.compactions.compacted(compaction) is None:
            yield _compaction_fault(stored, span, compaction)
    yield from _chat_faults(home, stored, running)
    yield from _points_faults(stored)
    yield from _summary_faults(stored)
    if (stored.directory / ORIGIN).exists() and origin_id(str(stored.directory)) is None:
        note = "Only the link to its origin is lost. Delete the file to let the fork stand alone."
        yield Fault(f"{ORIGIN} is damaged.", note=note)


def _log_faults(stored: SessionFiles, running: bool) -> Iterator[Fault]:
    index = stored.index
    if stored.outline is not index.outline:
        note = "The conversation can still be read and forked."
        yield Fault(f"{LOG} is missing or empty.", note=note)
    if not running:  # a running grok writes its two files in turn
        for warning in stored.current.warnings(stored.session):
            yield Fault(warning, note="The log is append-only, so they cannot be put back.")
    for damage in index.state.damage:
        note = "The log is append-only, and readers skip the line."
        yield Fault(f"Torn line: {damage.message}", note=note)
    if index.torn_tail and not running:
        yield Fault(f"The last line of {LOG} is torn.", partial(_end_line, index.path))


def _end_line(log: Path) -> str:
    writing.append(log, b"")
    return "The line was ended, so that the next record is whole."


def _compaction_fault(stored: SessionFiles, span: Span, compaction: LoggedCompaction) -> Fault:
    problem = f"{unusable_compaction(compaction)}."
    path = compaction_path(stored.directory, compaction, must_exist=False)
    if path is None or _is_from_a_newer_grok(path):
        return Fault(problem, note="It is not one that grokview can write.")
    for history in stored.histories(compaction.offset):
        head = list(takewhile(lambda item: item.type in ("system", "user"), history.head()))
        if summary_of(head):
            prompts_begun = (span.turn or 0) + 1
            created_at = rfc3339(compaction.time_ms / 1000)
            document = compaction_document(path.stem, prompts_begun, head, created_at)
            return Fault(problem, partial(_rewrite, path, encode_document(document)))
    note = "No stored history holds its summary. A rewind or a fork sends the turns in its place."
    return Fault(problem, note=note)


def _is_from_a_newer_grok(path: Path) -> bool:
    document = read_object(path) or {}
    return (as_int(document.get("schema_version")) or 1) > 1


def _chat_faults(home: Path, stored: SessionFiles, running: bool) -> Iterator[Fault]:
    chat, damage = stored.chat
    rebuild = partial(_rebuild_chat, home, stored)
    if not any(item.data for item in chat.items) and stored.outline.live:
        yield Fault(f"{CHAT} is missing or empty.", rebuild)
        return
    duplicates, dangling = repair_counts(chat.items)
    if _was_stopped_on_purpose(stored):  # grok answers the last calls when it is resumed
        _, dangling = repair_counts(_without_last_response(chat.items))
    counts = {"torn line(s)": len(damage), "duplicate result(s)": duplicates}
    if not running:  # in a running session these may simply not be written yet
        counts["dangling call(s), with no result"] = dangling
        counts["turn(s) fewer than the log"] = len(lacking_turns(stored))
    for what, count in counts.items():
        if count:
            yield Fault(f"{CHAT} has {count} {what}.", rebuild)


def _was_stopped_on_purpose(stored: SessionFiles) -> bool:
    """Whether the user quit grok while a tool ran. A subagent is stopped with its parent."""
    return stored.session.is_subagent or (stored.directory / RESUME_STATUS).exists()


def _without_last_response(items: list[Item]) -> list[Item]:
    """Return a history without the response, and its results, with which it may end."""
    kept = list(items)
    while kept and kept[-1].type == "tool_result":
        kept.pop()
    if kept and kept[-1].type == "assistant":
        kept.pop()
    return kept


def _rebuild_chat(home: Path, stored: SessionFiles) -> str:
    rules, _ = load_pruning(home)
    history = mended_history(stored, rules)
    chat = with_plan_of(stored.directory, encode_items(history.items), ancestor_ids(stored.session))
    note = _rewrite(stored.directory / CHAT, chat)
    return " ".join([note, *history.losses]) if note else ""


def _points_faults(stored: SessionFiles) -> Iterator[Fault]:
    points = Points(stored.directory / POINTS, stored.outline, stored.outline.surviving())
    if torn := sum(point.is_damaged for point in points.all):
        yield Fault(f"{POINTS} has {torn} torn line(s).", partial(_drop_torn_points, points))


def _drop_torn_points(points: Points) -> str:
    sound = [point for point in points.all if not point.is_damaged]
    return _rewrite(points.path, b"".join(map(points.line, sound)))


def _summary_faults(stored: SessionFiles) -> Iterator[Fault]:
    summary = read_object(stored.directory / SUMMARY) or {}
    example = minimal_summary("", "", "", "", "")
    unsound = [
        name
        for name, value in example.items()
        if name not in _OPTIONAL_IN_SUMMARY and type(summary.get(name)) is not type(value)
    ]
    if unsound:
        state = f"lacks {', '.join(unsound)}" if summary else "is missing, empty or unreadable"
        yield Fault(f"{SUMMARY} {state}.", partial(_rebuild_summary, stored, unsound))


def _rebuild_summary(stored: SessionFiles, unsound: list[str]) -> str:
    session = stored.session
    path = stored.directory / SUMMARY
    chat, _ = stored.chat
    time = rfc3339(session.updated_at)
    basic = minimal_summary(session.id, session.cwd, session.title, session.model, time)
    basic["num_messages"] = stored.index.state.line_count
    basic["num_chat_messages"] = len(chat.items)
    if (stored.directory / ORIGIN).exists():
        basic["session_kind"] = "fork"  # only a fork's origin is looked for
    kept = {name: value for name, value in (read_object(path) or {}).items() if name not in unsound}
    return _rewrite(path, encode_document(basic | kept))


def _rewrite(path: Path, content: bytes) -> str:
    """Replace a file, and keep its original beside it. Return what was done, if anything."""
    original = path.read_bytes() if path.exists() else b""
    if original == content:
        return ""
    note = "It was rebuilt."
    if original:
        copy = _unused_copy_name(path)
        writing.replace(copy, original)
        note = f"The original is kept as {copy.name}."
    writing.make_private_directory(path.parent)
    writing.replace(path, content)
    return note


def _unused_copy_name(path: Path) -> Path:
    copy = path.with_name(f"{path.name}.corrupt")
    number = 0
    while copy.exists():
        number += 1
        copy = path.with_name(f"{path.name}.corrupt.{number}")
    return copy
