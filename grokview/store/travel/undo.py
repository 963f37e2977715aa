"""Undoing a rewind from the journal. Nothing newer than the rewind is ever overwritten."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from grokview.store.catalog.summary import without_recaps
from grokview.store.clock import rfc3339
from grokview.store.disk.paths import is_reached_directly
from grokview.store.disk.stamps import Stamp
from grokview.store.disk.states import ABSENT, Content, FileState, read_content, read_state
from grokview.store.disk.values import as_int, encode_document, parse_leniently
from grokview.store.errors import RefusedError, StalePlanError, StoreError
from grokview.store.layout import CHAT, POINTS, SUMMARY
from grokview.store.places import Places
from grokview.store.progress import Progress, unreported
from grokview.store.session import Session
from grokview.store.sources.grok.records import Records
from grokview.store.sources.grok.settled import SETTLED, Settled, read_settled
from grokview.store.travel import marker as markers
from grokview.store.travel.changes import Choice, FileChange, file_write
from grokview.store.travel.guards import Company, refuse_if_opened
from grokview.store.travel.journal import (
    VERSION,
    Journal,
    JournalEntry,
    Manifest,
    SavedFile,
    digest,
)
from grokview.store.travel.transaction import (
    Write,
    commit,
    recover,
    session_locked,
    session_write,
    spoken_items,
)


@dataclass(frozen=True)
class UndoPlan:
    session: Session
    before: int  # of the rewind that would be undone
    mode: str
    files: tuple[FileChange, ...]  # a conflict has changed again, and is never written
    moved_on: bool  # the conversation has gone on, so the old one can only come back as a fork
    branch: int | None  # the one to fork for that
    warnings: tuple[str, ...]
    refusal: str | None  # why it cannot be applied at all
    _entry: JournalEntry = field(repr=False)
    _stamps: dict[str, Stamp | None] = field(repr=False)

    @property
    def obstacle(self) -> str | None:
        """Why it cannot be applied whole."""
        changed = [file.path for file in self.files if file.reason]
        if self.moved_on:
            return "The conversation has moved on since the rewind."
        return f"Changed again since the rewind: {', '.join(changed)}." if changed else None


def plan_undo(places: Places, session: Session, progress: Progress = unreported) -> UndoPlan:
    journal = Journal(places, session)
    rewinds = journal.undoable()
    if not rewinds:
        raise StoreError(
            journal.interruption()
            or "There is no rewind of this session to undo. "
            "A branch that grok abandoned can be revived by forking it."
        )
    entry = rewinds[-1]
    manifest, marker = entry.manifest, entry.manifest.marker
    records = Records(session, progress)
    outline, log = records.index.outline, records.index.path
    moved_on, branch = False, None
    if marker:
        branch = next((b.number for b in outline.branches if b.offset == marker.offset), None)
        moved_on = (
            not markers.is_present(log, marker)
            or markers.has_moved_on(log, marker)
            or spoken_items(read_content(session.directory / CHAT)) > manifest.spoken_items
        )
    company = Company(places, session)
    mid_turn = bool(outline.live) and outline.spans[outline.live[-1]].is_open
    files = tuple(_change(entry, file) for file in manifest.files if file.in_workspace)
    warnings = [journal.interruption(), *(company.warnings() if files else [])]
    return UndoPlan(
        session,
        manifest.before,
        manifest.mode,
        tuple(sorted(files, key=lambda file: (file.reason is None, file.path))),
        moved_on,
        branch,
        tuple(filter(None, warnings)),
        company.refusal(marker is not None and not moved_on, mid_turn),
        entry,
        records.stamps,
    )


def _change(entry: JournalEntry, file: SavedFile) -> FileChange:
    unwritable = FileChange(file.name, "not_a_regular_file", file.path, {"keep": ABSENT})
    try:
        now = read_state(file.path)
    except OSError:
        return unwritable
    if not is_reached_directly(file.path):
        return unwritable
    states: dict[Choice, FileState] = {"keep": now}
    if file.is_new(now) or file.is_old(now):
        states["overwrite"] = entry.old_state(file, now)
        return FileChange(file.name, None, file.path, states)
    if now.is_link:
        return unwritable
    reason = "modified_externally"
    if not now.exists:
        reason = "deleted_externally"
    elif file.new is None:
        reason = "created_externally"
    return FileChange(file.name, reason, file.path, states)


def apply_undo(
    places: Places, plan: UndoPlan, keep_changed: bool = False, progress: Progress = unreported
) -> list[str]:
    """With `keep_changed`, bring back whatever has not changed since, and leave the rest."""
    if plan.refusal:
        raise RefusedError(plan.refusal)
    if plan.obstacle and not keep_changed:
        raise RefusedError(f"{plan.obstacle} Nothing was written.")
    journal, directory = Journal(places, plan.session), plan.session.directory
    with journal.held():
        report = recover(journal, directory)
        with session_locked(directory):
            if plan_undo(places, plan.session, progress) != plan:
                message = "Something has changed since the preview, so nothing was written."
                raise StalePlanError(" ".join([*report, message]))
            entry, rewind = plan._entry, plan._entry.manifest
            manifest = Manifest(
                VERSION,
                "undo",
                plan.session.path,
                rewind.workspace,
                rfc3339(),
                plan.before,
                plan.mode,
            )
            manifest.undoes = entry.number
            writes = [file_write(file, file.choice_for("keep")) for file in plan.files]
            if not plan.moved_on:
                manifest.marker = rewind.marker
                writes += [
                    _session_file(directory, entry, f) for f in rewind.files if not f.in_workspace
                ]
            elif settled := entry.session_file(SETTLED):
                writes.append(_revived(directory, entry.saved(settled)))
            commit(
                journal,
                manifest,
                writes,
                rewind.removed_directories,
                rewind.made_directories,
                progress,
                guard=partial(_guard, places, plan, manifest),
            )
    return report


def _guard(places: Places, plan: UndoPlan, manifest: Manifest) -> None:
    if manifest.marker:
        refuse_if_opened(places, plan.session, "undo")


def _revived(directory: Path, earlier: Content) -> Write:
    """The files come back without their turns, and a later rewind must still find those edits."""
    now, was = read_settled(directory), Settled.of(parse_leniently(earlier or b"") or {})
    settled = Settled(was.edits, now.revived | (now.edits - was.edits))
    return session_write(directory, SETTLED, settled.encode())


def _session_file(directory: Path, entry: JournalEntry, file: SavedFile) -> Write:
    write = session_write(directory, file.name, entry.saved(file))
    now = write.old.data
    old = write.new.data
    if digest(now) == file.new or file.name == CHAT:
        return write
    if file.name == SUMMARY:
        return session_write(directory, file.name, _summary_restored(now, old))
    if file.name == POINTS and now is not None and digest(now[: file.new_size]) == file.new:
        later_points = now[file.new_size :]
        return session_write(directory, file.name, (old or b"") + later_points)
    return replace(write, new=write.old)


def _summary_restored(now: Content, old: Content) -> Content:
    """grok has rewritten the summary since, so only the fields that the rewind changed go back."""
    current, earlier = parse_leniently(now or b""), parse_leniently(old or b"")
    if not current or not earlier:
        return old
    recaps = {name: earlier[name] for name in earlier.keys() - without_recaps(earlier).keys()}
    counts = {
        "num_messages": max(0, (as_int(current.get("num_messages")) or 0) - 1),
        "num_chat_messages": earlier.get("num_chat_messages", 0),
    }
    return encode_document(current | recaps | counts)
