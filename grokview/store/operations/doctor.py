"""Finds what is wrong with a session, and mends what can be mended without loss."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.lines import foreign_form, read_range
from grokview.store.disk.places import Places
from grokview.store.disk.values import as_int, decode_text, encode_document, read_object
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import RefusedError, StoreError, describe
from grokview.store.model.session import Session
from grokview.store.operations.interruption import INTERRUPTED, interruption_warning
from grokview.store.operations.leftovers import Leftover, find_leftovers
from grokview.store.operations.session_writing import writing_to
from grokview.store.sources.grok.chat.compactions import (
    compaction_path,
    summary_of,
    unusable_compaction,
)
from grokview.store.sources.grok.chat.items import Item, encode_items
from grokview.store.sources.grok.chat.pruning import load_pruning
from grokview.store.sources.grok.chat.repair import repair_counts
from grokview.store.sources.grok.history.recovery import lacking_turns, mended_history
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, SUMMARY
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.writer.compaction import compaction_document
from grokview.store.sources.grok.writer.publishing import minimal_summary


@dataclass(frozen=True)
class Finding:
    session: Session
    problem: str
    repaired: bool = False
    note: str = ""  # what the repair did, or why there was none


_Fault = tuple[str, Callable[[], str] | str]  # a problem, with its repair or why it has none


def examine(places: Places, session: Session, running: bool, repair: bool) -> list[Finding]:
    converted = []
    for path in (session.directory / name for name in (LOG, CHAT, POINTS)):
        if form := _foreign_form(path):
            converted.append(Finding(session, f"{path.name} {form}, which grok cannot read."))
            if repair and not running:
                with writing.locked(path):
                    converted[-1] = _mend(session, converted[-1].problem, partial(_convert, path))
    if not all(finding.repaired for finding in converted):
        return converted
    findings = converted + _examine(places, session, running, repair)
    left = [leftover for leftover in find_leftovers(places) if leftover.parent_id == session.id]
    return findings + [_about_leftover(session, leftover, repair) for leftover in left]


def examine_orphans(places: Places, session_ids: set[str], repair: bool) -> list[Finding]:
    """Return what killed forks have left that belongs to none of these sessions."""
    return [
        _about_leftover(Session(leftover.parent_id, "", "", "", 0.0), leftover, repair)
        for leftover in find_leftovers(places)
        if leftover.parent_id not in session_ids
    ]


def _about_leftover(session: Session, leftover: Leftover, repair: bool) -> Finding:
    if not repair:
        return Finding(session, leftover.problem)
    try:
        return _mend(session, leftover.problem, leftover.remove)
    except StoreError as error:
        return Finding(session, leftover.problem, note=str(error))


def _foreign_form(path: Path) -> str | None:
    with contextlib.suppress(OSError):
        return foreign_form(read_range(path, 0, 1 << 16))
    return None


def _convert(path: Path) -> str:
    return _rewrite(path, re.sub("\r\n?", "\n", decode_text(path.read_bytes())).encode())


def _examine(places: Places, session: Session, running: bool, repair: bool) -> list[Finding]:
    if repair and not running:
        return _repair(places, session)
    try:
        interruption = interruption_warning(places, session)
        findings = [Finding(session, interruption)] if interruption else []
        for problem, remedy in _faults(places, SessionFiles(session), running):
            findings.append(
                Finding(session, problem, note=remedy if isinstance(remedy, str) else "")
            )
    except (StoreError, OSError) as error:
        return [_unchecked(session, error)]
    if repair and not all(finding.note for finding in findings):
        raise RefusedError(f"{session.id} is in use, so it was not repaired. Quit its grok first.")
    return findings


def _repair(places: Places, session: Session) -> list[Finding]:
    with writing_to(places, session) as report:
        findings = [Finding(session, INTERRUPTED, True, " ".join(report))] if report else []
        try:
            faults = list(_faults(places, SessionFiles(session), running=False))
        except (StoreError, OSError) as error:
            return [*findings, _unchecked(session, error)]
        return findings + [_mend(session, *fault) for fault in faults]


def _unchecked(session: Session, error: StoreError | OSError) -> Finding:
    cause = f"Cannot read {describe(error)}." if isinstance(error, OSError) else str(error)
    return Finding(session, cause, note="It could not be checked.")


def _mend(session: Session, problem: str, remedy: Callable[[], str] | str) -> Finding:
    if isinstance(remedy, str):
        return Finding(session, problem, note=remedy)
    try:
        return Finding(session, problem, True, remedy())
    except OSError as error:
        return Finding(session, problem, note=f"Cannot write {describe(error)}.")


def _faults(places: Places, records: SessionFiles, running: bool) -> Iterator[_Fault]:
    yield from _log_faults(records, running)
    for span, compaction in records.compactions.all():
        if records.compactions.compacted(compaction) is None:
            yield (
                f"{unusable_compaction(compaction)}.",
                _compaction_remedy(records, span, compaction),
            )
    yield from _chat_faults(places, records, running)
    points = Points(records.directory / POINTS, records.outline, records.outline.surviving())
    if torn := sum(point.is_damaged for point in points.all):
        sound = (points.line(point) for point in points.all if not point.is_damaged)
        yield f"{POINTS} has {torn} torn line(s).", lambda: _rewrite(points.path, b"".join(sound))
    summary = read_object(records.directory / SUMMARY)
    required = minimal_summary("", "", "", "", "")
    optional = ("num_chat_messages", "chat_format_version", "last_active_at")
    unsound = [
        name
        for name, value in required.items()
        if name not in optional and type((summary or {}).get(name)) is not type(value)
    ]
    if unsound:
        state = f"lacks {', '.join(unsound)}" if summary else "is missing, empty or unreadable"
        yield f"{SUMMARY} {state}.", lambda: _rebuild_summary(records, unsound)


def _log_faults(records: SessionFiles, running: bool) -> Iterator[_Fault]:
    index = records.index
    if records.outline is not index.outline:
        yield f"{LOG} is missing or empty.", "The conversation can still be read and forked."
    for warning in [] if running else records.current.warnings():
        yield warning, "The log is append-only, so they cannot be put back."
    for damage in index.state.damage:
        yield f"Torn line: {damage.message}", "The log is append-only, and readers skip the line."
    if index.torn_tail and not running:

        def end_line() -> str:
            writing.append(index.path, b"")
            return "The line was ended, so that the next record is whole."

        yield f"The last line of {LOG} is torn.", end_line


def _chat_faults(places: Places, records: SessionFiles, running: bool) -> Iterator[_Fault]:
    items, warnings = records.chat[0].items, records.chat[1]

    def rebuild() -> str:
        history = mended_history(records, load_pruning(places.home)[0])
        note = _rewrite(records.directory / CHAT, encode_items(history.items))
        return " ".join([note, *history.losses]) if note else ""

    if not any(item.data for item in items) and records.outline.live:
        yield f"{CHAT} is missing or empty.", rebuild
        return
    duplicates, dangling = repair_counts(items)
    counts = {"torn line(s)": len(warnings), "duplicate result(s)": duplicates}
    if not running:  # in a running session these may simply not be written yet
        counts["dangling call(s), with no result"] = dangling
        counts["turn(s) fewer than the log"] = len(lacking_turns(records))
    yield from ((f"{CHAT} has {count} {what}.", rebuild) for what, count in counts.items() if count)


def _compaction_remedy(
    records: SessionFiles, span: Span, compaction: LoggedCompaction
) -> Callable[[], str] | str:
    path = compaction_path(records.directory, compaction, must_exist=False)
    if path is None or (as_int((read_object(path) or {}).get("schema_version")) or 1) > 1:
        return "It is not one that grokview can write."
    for history in records.histories(compaction.offset):
        head: list[Item] = list(
            itertools.takewhile(lambda item: item.type in ("system", "user"), history.head())
        )
        if summary_of(head):
            created = rfc3339(compaction.time_ms / 1000)
            document = compaction_document(path.stem, (span.turn or 0) + 1, head, created)
            return lambda: _rewrite(path, encode_document(document))
    return "No stored history holds its summary. A rewind or a fork sends the turns in its place."


def _rebuild_summary(records: SessionFiles, unsound: list[str]) -> str:
    session, path = records.session, records.directory / SUMMARY
    time = rfc3339(session.updated_at)
    basic = minimal_summary(session.id, session.cwd, session.title, session.model, time)
    basic["num_messages"] = records.index.state.line_count
    basic["num_chat_messages"] = len(records.chat[0].items)
    kept = {name: value for name, value in (read_object(path) or {}).items() if name not in unsound}
    return _rewrite(path, encode_document(basic | kept))


def _rewrite(path: Path, content: bytes) -> str:
    original = path.read_bytes() if path.exists() else b""
    if original == content:
        return ""
    note = "It was rebuilt."
    if original:
        names = (f"{path.name}.corrupt" + f".{n}" * bool(n) for n in itertools.count())
        copy = next(copy for copy in map(path.with_name, names) if not copy.exists())
        writing.replace(copy, original)
        note = f"The original is kept as {copy.name}."
    writing.make_private_directory(path.parent)
    writing.replace(path, content)
    return note
