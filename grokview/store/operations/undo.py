"""Undoing a rewind or a revert from the journal. Nothing newer than that is ever overwritten."""

from dataclasses import dataclass, field, replace
from typing import Literal

from grokview.store.disk.paths import is_reached_directly, is_real_directory
from grokview.store.disk.places import Places
from grokview.store.disk.stamps import Stamp
from grokview.store.disk.states import (
    ABSENT,
    Content,
    FileState,
    read_content,
    read_in_place,
    read_state,
)
from grokview.store.disk.values import as_int, encode_document, parse_leniently
from grokview.store.model.changes import Choice, FileChange, Mode, Reason
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import RefusedError, StalePlanError, StoreError
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.session import Session
from grokview.store.operations.interruption import interruption_warning, journal_of
from grokview.store.operations.obstacles import with_obstacles
from grokview.store.operations.own_marks import own_writes_marked
from grokview.store.operations.revert_record import record_after_undo
from grokview.store.operations.revert_sentence import numbered
from grokview.store.operations.running_sessions import RunningSessions
from grokview.store.operations.session_writing import (
    IdleGuards,
    RewindFacts,
    SessionGuards,
    chat_last,
    file_write,
    session_path,
    session_write,
    writing_to,
)
from grokview.store.sources.grok.chat.reading import count_spoken
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, SUMMARY
from grokview.store.sources.grok.log.marker import has_mode_after, has_moved_on
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.state.change import PLAN, PLAN_MODE, RESOURCES
from grokview.store.sources.grok.state.resources import resources_undone
from grokview.store.sources.grok.summary import without_recaps
from grokview.store.sources.grok.taken_back import (
    TAKEN_BACK,
    TakenBack,
    parse_taken_back,
    read_taken_back,
)
from grokview.store.transaction.commit import Directories, Write, commit
from grokview.store.transaction.guards import Guards
from grokview.store.transaction.journal import JournalEntry
from grokview.store.transaction.line_change import is_present
from grokview.store.transaction.manifest import LineChange, Manifest, SavedFile, digest

_NOTHING_TO_UNDO = (
    "There is no rewind of this session to undo, and no revert. "
    "A branch that grok abandoned can be revived by forking it."
)


@dataclass(frozen=True, kw_only=True)
class UndoPlan:
    session: Session
    before: int  # of the rewind that would be undone
    mode: Mode
    last: int | None = None  # set if it was a revert, of the prompts from `before` to this one
    files: tuple[FileChange, ...]  # a conflict has changed again, and is never written
    moved_on: bool  # the conversation has gone on, so the old one can only come back as a fork
    branch: int | None  # the one to fork for that
    warnings: tuple[str, ...] = field(compare=False)
    refusal: str | None  # why it cannot be applied at all
    _entry: JournalEntry = field(repr=False)
    _stamps: dict[str, Stamp | None] = field(repr=False)
    _last_turn_time: float = field(repr=False)

    @property
    def kind(self) -> Literal["rewind", "revert"]:
        return "rewind" if self.last is None else "revert"

    @property
    def subject(self) -> str:
        """What would be undone, in words."""
        if self.last is None:
            return f"the rewind to before #{self.before}"
        return f"the revert of {numbered(self.before, self.last)}"

    @property
    def obstacle(self) -> str | None:
        """Why it cannot be applied whole."""
        if self.moved_on:
            return "The conversation has moved on since the rewind."
        changed = [file.path for file in self.files if file.reason]
        return f"Changed again since the {self.kind}: {', '.join(changed)}." if changed else None


def plan_undo(places: Places, session: Session, progress: Progress = unreported) -> UndoPlan:
    interruption = interruption_warning(places, session)
    undoable = journal_of(places, session).undoable()
    if not undoable:
        raise StoreError(interruption or _NOTHING_TO_UNDO)
    entry = undoable[-1]
    facts = RewindFacts.of(entry.manifest, entry.path)
    stored = SessionFiles(session, progress)
    outline = stored.index.outline

    marker = _marker_of(entry, session)
    moved_on = False
    branch = None
    if marker:
        moved_on = _has_moved_on(session, marker, facts)
        branch = next((b.number for b in outline.branches if b.offset == marker.offset), None)

    files = [_change(entry, file) for file in entry.manifest.files if file.in_workspace]
    files = with_obstacles(files)
    if not moved_on:
        files += _changed_plan(entry, session)
    files.sort(key=lambda file: (file.reason is None, file.path))
    running = RunningSessions(places, session)
    surviving = outline.surviving()
    mid_turn = bool(surviving) and surviving[-1].is_open
    warnings = [interruption] if interruption else []
    if files:
        warnings += running.warnings()
    return UndoPlan(
        session=session,
        before=facts.before,
        mode=facts.mode,
        last=facts.last,
        files=tuple(files),
        moved_on=moved_on,
        branch=branch,
        warnings=tuple(warnings),
        refusal=running.refusal(marker is not None and not moved_on, mid_turn),
        _entry=entry,
        _stamps=stored.stamps,
        _last_turn_time=max((span.time_ms for span in outline.spans), default=0) / 1000,
    )


def _marker_of(entry: JournalEntry, session: Session) -> LineChange | None:
    """Return the rewind's line, in the log as this session's path spells it."""
    line = entry.manifest.line
    return replace(line, path=str(session.directory / LOG)) if line else None


def _has_moved_on(session: Session, marker: LineChange, facts: RewindFacts) -> bool:
    if not is_present(marker) or has_moved_on(session.directory / LOG, marker.end):
        return True
    return count_spoken(read_content(session.directory / CHAT)) > facts.spoken_items


def _changed_plan(entry: JournalEntry, session: Session) -> list[FileChange]:
    """Return the plan as a conflict, in a list, if somebody has changed it since the rewind."""
    saved = entry.file_outside_workspace(PLAN)
    if saved is None:
        return []
    change = _change(entry, replace(saved, path=str(session_path(session, PLAN))))
    return [change] if change.reason else []


def _change(entry: JournalEntry, file: SavedFile) -> FileChange:
    unwritable = FileChange(file.name, "not_a_regular_file", file.path, {"keep": ABSENT})
    try:
        now = read_state(file.path) if file.new else read_in_place(file.path)
    except OSError:
        return unwritable
    if file.new and not is_reached_directly(file.path):
        return unwritable
    if is_real_directory(file.path) and file.path not in entry.manifest.made_directories:
        return unwritable
    states: dict[Choice, FileState] = {"keep": now}
    if file.is_new(now) or file.is_old(now):
        states["overwrite"] = entry.old_state(file, now)
        return FileChange(file.name, None, file.path, states)
    if now.is_link:
        return unwritable
    reason: Reason = "modified_externally"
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
    session = plan.session
    rewind = plan._entry.manifest
    with writing_to(places, session) as report, own_writes_marked(session):
        guards: Guards = IdleGuards(session)
        if plan_undo(places, session, progress) != plan:
            message = "Something has changed since the preview, so nothing was written."
            raise StalePlanError(" ".join([*report, message]))
        writes = [file_write(file, file.choice_for("keep")) for file in plan.files]
        writes += _session_writes(plan)
        manifest = _manifest(plan, writes)
        if plan.kind == "rewind":
            guards = SessionGuards(places, session, allows_grok=manifest.line is None)
        commit(
            journal_of(places, session),
            manifest,
            chat_last(writes),
            guards=guards,
            directories=Directories.undoing(rewind),
            progress=progress,
        )
    return report


def _manifest(plan: UndoPlan, writes: list[Write]) -> Manifest:
    marker = None if plan.moved_on else _marker_of(plan._entry, plan.session)
    chats = (write.new.data for write in writes if not write.in_workspace and write.name == CHAT)
    return Manifest(
        kind="undo",
        workspace=plan._entry.manifest.workspace,
        created_at=rfc3339(),
        facts=RewindFacts(plan.before, plan.mode, count_spoken(next(chats, None))).as_json(),
        undoes=plan._entry.number,
        line=replace(marker, action="remove") if marker else None,
    )


def _session_writes(plan: UndoPlan) -> list[Write]:
    entry = plan._entry
    if plan.kind == "revert":
        kept = {file.real_path for file in plan.files if file.reason}
        revert_id = entry.manifest.created_at
        return [record_after_undo(plan.session, revert_id, kept, plan._last_turn_time)]
    if not plan.moved_on:
        newer = _newer_state(plan)
        files = [f for f in entry.manifest.files if not f.in_workspace and f.name not in newer]
        return [_put_back(plan.session, entry, file) for file in files]
    saved = entry.file_outside_workspace(TAKEN_BACK)
    return [_revived(plan.session, entry, saved)] if saved else []


def _newer_state(plan: UndoPlan) -> set[str]:
    """Return the names of the session's files that the user has changed since the rewind."""
    newer = set()
    if _changed_plan(plan._entry, plan.session):
        newer.add(PLAN)
    marker = _marker_of(plan._entry, plan.session)
    if marker and has_mode_after(plan.session.directory / LOG, marker.end):
        newer.add(PLAN_MODE)  # grok's label shows that mode, and the file has to agree
    return newer


def _revived(session: Session, entry: JournalEntry, saved: SavedFile) -> Write:
    """The files come back without their turns, and a later rewind must still find those edits."""
    now = read_taken_back(session.directory)
    earlier = parse_taken_back(entry.saved(saved), entry.path)
    revived = now.revived | (now.edits - earlier.edits)
    return session_write(session, TAKEN_BACK, TakenBack(earlier.edits, revived).encode())


def _put_back(session: Session, entry: JournalEntry, file: SavedFile) -> Write:
    """Return the write that restores one of the session's files, less what grok has added."""
    old = entry.saved(file)
    write = session_write(session, file.name, old)
    now = write.old.data
    if now is None and file.new is None:  # the rewind deleted it, so its mode comes back too
        return replace(write, new=entry.old_state(file, write.old))
    if digest(now) == file.new or file.name in (CHAT, PLAN_MODE):
        return write
    if file.name == RESOURCES:
        written = RewindFacts.of(entry.manifest, entry.path).resources
        return session_write(session, file.name, resources_undone(now, old, written))
    if file.name == SUMMARY:
        lines = entry.manifest.line.text.count("\n") if entry.manifest.line else 0
        return session_write(session, file.name, _summary_restored(now, old, lines))
    if file.name == POINTS and now is not None and digest(now[: file.new_size]) == file.new:
        later_points = now[file.new_size :]
        return session_write(session, file.name, (old or b"") + later_points)
    return replace(write, new=write.old)


def _summary_restored(now: Content, old: Content, removed_lines: int) -> Content:
    """grok has rewritten the summary since, so only the fields that the rewind changed go back."""
    current = parse_leniently(now or b"")
    earlier = parse_leniently(old or b"")
    if not current or not earlier:
        return old
    recaps = {name: earlier[name] for name in earlier.keys() - without_recaps(earlier).keys()}
    counts = {
        "num_messages": max(0, (as_int(current.get("num_messages")) or 0) - removed_lines),
        "num_chat_messages": earlier.get("num_chat_messages", 0),
    }
    return encode_document(current | recaps | counts)
