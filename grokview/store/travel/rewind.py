"""Rewinding: an immutable plan, and applying exactly that plan."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from grokview.store.catalog.summary import without_recaps
from grokview.store.chat.items import encode_items
from grokview.store.chat.pruning import load_pruning
from grokview.store.clock import rfc3339
from grokview.store.disk.paths import is_reached_directly
from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.states import read_state
from grokview.store.disk.values import encode_document, read_object
from grokview.store.errors import RefusedError, StalePlanError, StoreError, UsageError
from grokview.store.files.git import GitError
from grokview.store.layout import CHAT, LOG, POINTS, SUMMARY
from grokview.store.log.reader import read_span
from grokview.store.log.spans import Span
from grokview.store.places import Places
from grokview.store.progress import Progress, between, unreported
from grokview.store.session import Session
from grokview.store.sources.grok.records import Records, prompt_at
from grokview.store.sources.grok.settled import SETTLED
from grokview.store.travel.changes import Choice, FileChange, OtherChange, file_write, stamp_of
from grokview.store.travel.files import FilePlan, plan_files
from grokview.store.travel.guards import Company, refuse_if_opened
from grokview.store.travel.history import History, history_at
from grokview.store.travel.journal import VERSION, Journal, Manifest
from grokview.store.travel.marker import new_marker
from grokview.store.travel.transaction import (
    Write,
    commit,
    recover,
    session_locked,
    session_write,
    spoken_items,
)

Mode = Literal["all", "conversation", "files"]


@dataclass(frozen=True)
class _Basis:
    """What a plan read and worked out, beyond what it shows."""

    cut: Span
    previous: Span | None
    mid_turn: bool
    was_held: bool
    log_lines: int
    history: History | None
    files: FilePlan
    stamps: Mapping[str, Stamp | None]
    neighbours: frozenset[str]


@dataclass(frozen=True)
class RewindPlan:
    session: Session
    before: int
    mode: Mode
    prompt: str  # the text of prompt `before`
    prompts: tuple[str, ...]  # the first words of that prompt and of each later one
    files: tuple[FileChange, ...]
    others: tuple[OtherChange, ...]  # they changed too, and nothing recorded who changed them
    commands: tuple[str, ...]  # they ran in those turns, and their effects stay
    warnings: tuple[str, ...]
    refusal: str | None  # why the plan cannot be applied
    _basis: _Basis = field(repr=False)

    def choices(self, on_conflict: Choice = "merge") -> dict[str, Choice]:
        return {file.path: file.choice_for(on_conflict) for file in self.files}


def plan_rewind(
    places: Places,
    session: Session,
    before: int | None,
    mode: Mode = "all",
    progress: Progress = unreported,
) -> RewindPlan:
    """Changes nothing. Without `before`, the target is the last prompt that the user typed."""
    if mode not in get_args(Mode):
        raise UsageError(f"{mode!r} is not a mode. Choose all, conversation or files.")
    records = Records(session, between(progress, 0, 0.5))
    live, prompts = records.outline.surviving(), records.outline.prompts()
    if before is None:
        before = next((span.turn for span in reversed(prompts) if span.typed), 0) or 0
    cut = prompt_at(live, before)
    files = plan_files(records, cut.start, mode != "conversation", between(progress, 0.5, 0.8))
    warnings = [Journal(places, session).interruption(), session.problem]
    warnings += [*records.warnings(), *files.warnings]
    history = None
    if mode != "files":
        rules, problems = load_pruning(places.home)
        lineage = records.outline.lineage(cut.parent)
        history = history_at(records, lineage, cut, rules, between(progress, 0.8, 1))
        warnings += [*problems, *history.losses]
    company = Company(places, session)
    mid_turn = live[-1].is_open
    refusal = company.refusal(mode != "files", mid_turn)
    if mode != "files":
        refusal = refusal or _disagreement(records, cut, before)
    if mode != "conversation":
        warnings += company.warnings()
        if files.has_edits and (why := files.witness.workspace.why_unusable()):
            refusal = refusal or f"{why}. Rewind the conversation alone, or fork."
    neighbours = frozenset(other.id for other in company.neighbours)
    previous = prompts[before - 1] if before else None
    lines, stamps = records.index.state.line_count, files.evidence.stamps
    return RewindPlan(
        session,
        before,
        mode,
        next((e.text for e in read_span(records.index.path, cut) if e.starts_turn), cut.preview),
        tuple(span.preview for span in prompts[before:]),
        files.changes,
        files.others,
        tuple(command.text for command in files.evidence.commands if not command.abandoned),
        tuple(filter(None, warnings)),
        refusal,
        _Basis(
            cut=cut,
            previous=previous,
            mid_turn=mid_turn,
            was_held=company.is_held,
            log_lines=lines,
            history=history,
            files=files,
            stamps=stamps,
            neighbours=neighbours,
        ),
    )


def _disagreement(records: Records, cut: Span, before: int) -> str | None:
    """A marker must cut the log at the right prompt, and leave grok's other count right too."""
    counted = min(records.index.outline.resume_count, cut.markers_before)
    if counted == before and (records.outline is records.index.outline or not before):
        return None
    cause = "`!` commands or images make grok count this session's prompts in two ways"
    if records.outline is not records.index.outline:
        cause = f"the session's {LOG} is missing or empty"
    return (
        f"No rewind marker would make grok agree on a cut before #{before}, because {cause}. "
        "Fork instead: a fork is cut exactly."
    )


def apply_rewind(
    places: Places,
    plan: RewindPlan,
    choices: Mapping[str, Choice],
    also: Iterable[str] = (),
    clock: Callable[[], float] = time.time,
    progress: Progress = unreported,
) -> list[str]:
    """Apply a plan, unless anything that it read has changed. Returns what else was done."""
    if plan.refusal:
        raise RefusedError(plan.refusal)
    choices = _checked(plan, choices)
    others = _others_named(plan, also)
    journal, directory = Journal(places, plan.session), plan.session.directory
    if not directory.is_dir():
        raise StalePlanError("The session has been deleted, so nothing was written.")
    with journal.held():
        _check_company(places, plan)
        report = recover(journal, directory)
        with session_locked(directory):
            _check_unchanged(plan, others, report)
            workspace, now = plan._basis.files.witness.workspace.root, clock()
            manifest = Manifest(
                VERSION,
                "rewind",
                plan.session.path,
                workspace,
                rfc3339(now),
                plan.before,
                plan.mode,
            )
            writes = [_other_write(other) for other in others]
            writes += _file_writes(plan, choices) + _conversation_writes(plan, manifest, now)
            if manifest.marker or not all(write.changes_nothing for write in writes):
                guard = partial(_guard, places, plan)
                commit(journal, manifest, writes, progress=progress, guard=guard)
    return report


def _checked(plan: RewindPlan, choices: Mapping[str, Choice]) -> dict[str, Choice]:
    files = {file.path: file for file in plan.files}
    for path, choice in choices.items():
        if path not in files or choice not in files[path].states:
            raise UsageError(f"The plan offers no {choice!r} for {path}. See its `outcomes`.")
    return {**plan.choices("keep"), **choices}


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


def _other_write(other: OtherChange) -> Write:
    assert other.earlier
    try:
        return Write(Path(other.real_path), other.path, True, other.read_now(), other.earlier.state)
    except GitError as error:
        raise StoreError(f"Cannot read {other.path} from git. {error} Leave it out.") from None


def _guard(places: Places, plan: RewindPlan) -> None:
    # A grok that was there all along is known to be idle, and may stay.
    if plan.mode != "files" or not plan._basis.was_held:
        refuse_if_opened(places, plan.session, "rewind")


def _check_company(places: Places, plan: RewindPlan) -> None:
    company = Company(places, plan.session)
    if refusal := company.refusal(plan.mode != "files", plan._basis.mid_turn):
        raise StalePlanError(refusal)
    if plan.files and not plan._basis.neighbours >= {other.id for other in company.neighbours}:
        raise StalePlanError("Another session has started in this workspace. Nothing was written.")


def _check_unchanged(plan: RewindPlan, others: list[OtherChange], report: list[str]) -> None:
    changed = ["The session" for path, seen in plan._basis.stamps.items() if stamp(path) != seen]
    changed += [file.path for file in plan.files if _has_changed(file, plan._basis.files)]
    changed += [other.path for other in others if stamp_of(other.real_path) != other.stamp]
    if changed:
        message = f"{changed[0]} has changed since the preview, so nothing was written."
        raise StalePlanError(" ".join([*report, message]))


def _has_changed(file: FileChange, files: FilePlan) -> bool:
    if len(file.states) == 1:
        return False  # it will not be written, whatever it holds
    named = os.path.join(files.witness.workspace.directory, file.path)
    try:
        now = read_state(file.real_path)
        if now.exists and not os.path.samefile(named, file.real_path):
            return True  # a link on the way to it leads elsewhere now
    except OSError:
        return True
    return not is_reached_directly(file.real_path) or not now.matches(file.states["keep"])


def _file_writes(plan: RewindPlan, choices: Mapping[str, Choice]) -> list[Write]:
    basis, directory = plan._basis, plan.session.directory
    writes = [file_write(file, choices[file.path]) for file in plan.files]
    restored = basis.files.restored(choices)
    if plan.mode == "files" and not restored:
        return []
    points = basis.files.points_after(restored, basis.previous, plan.mode == "files")
    for name, content in ((POINTS, points), (SETTLED, basis.files.settled_after(restored))):
        if content is not None:
            writes.append(session_write(directory, name, content))
    return writes


def _conversation_writes(plan: RewindPlan, manifest: Manifest, now: float) -> list[Write]:
    basis, directory = plan._basis, plan.session.directory
    if basis.history is None:
        return []
    manifest.marker = new_marker(directory / LOG, plan.session.id, basis.cut.markers_before, now)
    chat = encode_items(basis.history.items)
    manifest.spoken_items = spoken_items(chat)
    writes = [session_write(directory, CHAT, chat)]
    if summary := read_object(directory / SUMMARY):
        summary = without_recaps(summary) | {
            "updated_at": manifest.created_at,
            "last_active_at": manifest.created_at,
            "num_messages": basis.log_lines + 1,
            "num_chat_messages": sum(bool(item.data) for item in basis.history.items),
        }
        writes.append(session_write(directory, SUMMARY, encode_document(summary)))
    return writes


def recover_session(places: Places, session: Session) -> list[str]:
    """Roll back an interrupted rewind or undo, if there is one, and say what was done."""
    journal = Journal(places, session)
    if not journal.has_pending():
        return []
    with journal.held():
        held = Company(places, session).refusal(
            any(entry.manifest.marker for entry in journal.entries("pending")), mid_turn=False
        )
        if held:
            raise RefusedError(f"An interrupted rewind has to be rolled back first. {held}")
        return recover(journal, session.directory)
