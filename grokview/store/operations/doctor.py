"""Finds what is wrong with a session, and mends what can be mended without loss."""

from collections.abc import Iterable
from dataclasses import dataclass

from grokview.store.disk.places import Places
from grokview.store.model.conversation import Transcript
from grokview.store.model.errors import RefusedError, StoreError, describe
from grokview.store.model.session import Session
from grokview.store.operations.interruption import INTERRUPTED, interruption_warning
from grokview.store.operations.leftovers import Leftover, find_leftovers
from grokview.store.operations.saved_chats import files_with_journal
from grokview.store.operations.session_writing import writing_to
from grokview.store.sources.grok.faults import Fault, content_faults, form_faults


@dataclass(frozen=True)
class Finding:
    session: Session
    problem: str
    repaired: bool = False
    note: str = ""  # what the repair did, or why there was none


def examine(places: Places, session: Session, running: bool, repair: bool) -> list[Finding]:
    may_write = repair and not running
    findings = _findings(session, form_faults(session.directory), may_write)
    if not all(finding.repaired for finding in findings):
        return findings  # nothing more can be read
    if may_write:
        findings += _repair(places, session)
    else:
        findings += _look(places, session, running)
    if repair and running and not all(finding.note for finding in findings):
        raise RefusedError(f"{session.id} is in use, so it was not repaired. Quit its grok first.")
    own = [leftover for leftover in find_leftovers(places) if leftover.parent_id == session.id]
    return findings + _findings(session, map(_as_fault, own), repair)


def examine_read_only(transcript: Transcript) -> list[Finding]:
    """Return what reading another tool's session has found wrong with it."""
    note = "grokview never writes in another tool's store, so it cannot repair that."
    return [Finding(transcript.session, warning, note=note) for warning in transcript.warnings]


def examine_orphans(places: Places, session_ids: set[str], repair: bool) -> list[Finding]:
    """Return what killed forks have left that belongs to none of these sessions."""
    findings = []
    for leftover in find_leftovers(places):
        if leftover.parent_id not in session_ids:
            gone = Session(leftover.parent_id, title="", cwd="", path="", updated_at=0.0)
            findings += _findings(gone, [_as_fault(leftover)], repair)
    return findings


def _as_fault(leftover: Leftover) -> Fault:
    return Fault(leftover.problem, leftover.remove)


def _look(places: Places, session: Session, running: bool) -> list[Finding]:
    interruption = interruption_warning(places, session)
    findings = [Finding(session, interruption)] if interruption else []
    return findings + _content_findings(places, session, running, repair=False)


def _repair(places: Places, session: Session) -> list[Finding]:
    with writing_to(places, session) as report:
        findings = []
        if report:
            findings.append(Finding(session, INTERRUPTED, repaired=True, note=" ".join(report)))
        return findings + _content_findings(places, session, running=False, repair=True)


def _content_findings(
    places: Places, session: Session, running: bool, repair: bool
) -> list[Finding]:
    try:
        faults = list(content_faults(places.home, files_with_journal(places, session), running))
    except (StoreError, OSError) as error:
        cause = f"Cannot read {describe(error)}." if isinstance(error, OSError) else str(error)
        return [Finding(session, cause, note="It could not be checked.")]
    return _findings(session, faults, repair)


def _findings(session: Session, faults: Iterable[Fault], repair: bool) -> list[Finding]:
    return [_finding(session, fault, repair) for fault in faults]


def _finding(session: Session, fault: Fault, repair: bool) -> Finding:
    if fault.repair is None or not repair:
        return Finding(session, fault.problem, note=fault.note)
    try:
        return Finding(session, fault.problem, repaired=True, note=fault.repair())
    except StoreError as error:
        return Finding(session, fault.problem, note=str(error))
    except OSError as error:
        return Finding(session, fault.problem, note=f"Cannot write {describe(error)}.")
