"""Examining one session or all of them, and carrying on past those that cannot be repaired."""

from dataclasses import dataclass, field

from grokview.store.disk.places import Places
from grokview.store.model.errors import RefusedError, StoreError, describe
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session
from grokview.store.model.source import Listed
from grokview.store.operations.doctor import Finding, examine, examine_orphans
from grokview.store.operations.housekeeping.traces import examine_traces
from grokview.store.sources.grok.source import GrokSource


@dataclass
class Checkup:
    session_count: int
    warnings: list[str]
    findings: list[Finding] = field(default_factory=list)
    failures: list[StoreError] = field(default_factory=list)  # of repairs


def check_sessions(
    places: Places, source: GrokSource, only: Session | None, repair: bool, progress: Progress
) -> Checkup:
    # This comes first, since it may bring back a session that a killed grokview was moving.
    traces = [] if only else examine_traces(places, repair)
    listed = Listed([only], []) if only else source.sessions(None)
    sessions = listed.sessions
    checkup = Checkup(len(sessions), listed.warnings)
    running = source.running_ids()
    for done, session in enumerate(sessions):
        progress(done / len(sessions))
        findings = examine(places, session, session.id in running, repair=False)
        try:
            if repair and only and session.id in running:
                raise RefusedError(f"{session.id} is in use. Quit its grok, then try again.")
            if repair and any(not finding.note for finding in findings):
                # A grok may have opened it since the list of running ones was made.
                is_running = session.id in source.running_ids()
                findings = examine(places, session, is_running, repair=True)
        except StoreError as error:
            checkup.failures.append(error)
        except OSError as error:
            checkup.failures.append(StoreError(f"{describe(error)}. Put that right first."))
        checkup.findings += findings
    if only is None:
        checkup.findings += examine_orphans(places, {session.id for session in sessions}, repair)
    checkup.findings += traces
    return checkup
