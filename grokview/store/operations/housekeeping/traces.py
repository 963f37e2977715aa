"""What `doctor` finds of sessions that grok has deleted, and of a trash that was interrupted."""

import contextlib
import os
from pathlib import Path

from grokview.store.catalog.pins import Pins
from grokview.store.checkpoints import pruning
from grokview.store.disk.places import Places
from grokview.store.model.errors import StoreError, describe
from grokview.store.model.ids import is_plain_id
from grokview.store.model.session import Session
from grokview.store.operations.doctor import Finding
from grokview.store.operations.housekeeping.caches import cached_paths
from grokview.store.operations.housekeeping.emptying import finish_emptying
from grokview.store.operations.housekeeping.purge import Gone, Remaining, is_of_home, purge
from grokview.store.operations.housekeeping.trash_folder import TrashFolder
from grokview.store.operations.interruption import journal_at
from grokview.store.sources.grok.layout import BEQUESTS
from grokview.store.sources.grok.listing import GrokListing
from grokview.store.sources.grok.running import running_ids
from grokview.store.transaction.journal import subjects_in

_INTERRUPTED = "Deleting, restoring or emptying the trash was interrupted."
_HALF_REWOUND = (
    "It was deleted during an interrupted rewind, and {} may hold the only copies of some files. "
    "Look there, then remove it."
)


def examine_traces(places: Places, repair: bool) -> list[Finding]:
    """If the store cannot be read, nothing shows that a session has gone, and nothing is done."""
    if not places.sessions.is_dir() or not _can_be_read(places.sessions):
        return []
    trash = TrashFolder(places)
    is_interrupted = trash.moves.is_unfinished() or bool(trash.condemned())
    findings = [Finding(_named(""), _INTERRUPTED)] if is_interrupted else []
    try:
        if not repair:
            return findings or _findings(places, _traces(places, Remaining(places, trash.items())))
        # Without a trash there is no move to wait for, and no need to make one.
        with trash.held() if trash.path.is_dir() else contextlib.nullcontext():
            remaining = Remaining(places, trash.items())
            finish_emptying(places, trash, remaining)
            traces = _traces(places, remaining)
            findings += _findings(places, traces)
            purge(places, [gone for gone in traces if not _obstacle(places, gone)], remaining)
    except (StoreError, OSError) as error:
        cause = f"{describe(error)}." if isinstance(error, OSError) else str(error)
        return [Finding(each.session, each.problem, note=cause) for each in findings]
    return [_as_repaired(finding) for finding in findings]


def _as_repaired(finding: Finding) -> Finding:
    if finding.note:
        return finding
    note = "All that was removed." if finding.session.id else "It was finished or taken back."
    return Finding(finding.session, finding.problem, repaired=True, note=note)


def _traces(places: Places, remaining: Remaining) -> dict[Gone, list[str]]:
    """Return each session that has gone, with the names of the places that still know of it."""
    pins = Pins(places.state)
    paths_by_place = {
        "caches": cached_paths(places.cache),
        "undo journal": subjects_in(places.state / "journal"),
        "pin": {pins.path_of(session_id) for session_id in pins.ids()},
    }
    there = remaining.ids | running_ids(places.home)
    there.update(map(os.path.basename, GrokListing(places.sessions).directories()))
    paths: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    for name, known in paths_by_place.items():
        for path in known:
            session_id = os.path.basename(path)
            if session_id not in there and is_of_home(places, path):
                paths[session_id] = str(places.sessions / Path(path).parent.name / session_id)
                found.setdefault(session_id, []).append(name)
    with_marks = pruning.sessions_to_forget(places.home) - there
    if with_marks:
        with_marks &= pruning.sessions_to_forget(places.home, remaining.inherited_prompts())
    for session_id in with_marks:
        found.setdefault(session_id, []).append("checkpoints")
    for folder in (places.sessions / BEQUESTS).glob("*"):
        if is_plain_id(folder.name) and folder.name not in there:
            found.setdefault(folder.name, []).append("copies from its parent")
    return {Gone(each, paths.get(each, "")): names for each, names in sorted(found.items())}


def _can_be_read(root: Path) -> bool:
    """A group, or the whole store, may be a link to a disk that is not there now."""
    return os.access(root, os.R_OK | os.X_OK) and all(path.exists() for path in root.iterdir())


def _obstacle(places: Places, gone: Gone) -> str:
    journal = journal_at(places, gone.path)
    return _HALF_REWOUND.format(journal.directory) if gone.path and journal.has_pending() else ""


def _findings(places: Places, traces: dict[Gone, list[str]]) -> list[Finding]:
    return [
        Finding(
            _named(gone.id),
            f"The session has been deleted, but grokview still has its {', '.join(names)}.",
            note=_obstacle(places, gone),
        )
        for gone, names in traces.items()
    ]


def _named(session_id: str) -> Session:
    return Session(session_id, title="", cwd="", path="", updated_at=0.0)
