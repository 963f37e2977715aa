"""Rewinding: an immutable plan, and applying exactly that plan."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from grokview.store.catalog.summary import without_recaps
from grokview.store.chat.items import encode_items
from grokview.store.chat.pruning import load_pruning
from grokview.store.clock import rfc3339
from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.values import encode_document, read_object
from grokview.store.errors import RefusedError, StalePlanError, UsageError
from grokview.store.layout import CHAT, LOG, POINTS, SUMMARY
from grokview.store.log.reader import read_span
from grokview.store.log.spans import Span
from grokview.store.places import Places
from grokview.store.progress import Progress, between, unreported
from grokview.store.session import Session
from grokview.store.travel.changes import Choice, FileChange
from grokview.store.travel.files import FilePlan, plan_files
from grokview.store.travel.guards import Company
from grokview.store.travel.history import History, history_at
from grokview.store.travel.journal import VERSION, Journal, Manifest
from grokview.store.travel.marker import new_marker
from grokview.store.travel.records import Records, prompt_at
from grokview.store.travel.settled import SETTLED
from grokview.store.travel.transaction import (
    Write,
    commit,
    recover,
    session_locked,
    session_write,
    spoken_items,
)
from grokview.store.travel.workspace import read_content

Mode = Literal["all", "conversation", "files"]


@dataclass(frozen=True)
class _Basis:
    """What a plan read and worked out, beyond what it shows."""

    cut: Span
    previous: Span | None
    mid_turn: bool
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
    files = plan_files(records, cut.start, between(progress, 0.5, 0.8))
    warnings = [Journal(places, session).interruption(), session.problem]
    warnings += [*records.warnings(), *files.evidence.warnings]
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
        warnings += [*company.warnings(), *map(_about_hard_links, files.changes)]
        if any(files.evidence.events.values()) and (why := files.workspace.why_unusable()):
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
        () if mode == "conversation" else files.changes,
        tuple(command.text for command in files.evidence.commands if not command.abandoned),
        tuple(filter(None, warnings)),
        refusal,
        _Basis(cut, previous, mid_turn, lines, history, files, stamps, neighbours),
    )


def _about_hard_links(file: FileChange) -> str | None:
    if len(file.outcomes) > 1 and file.current is not None and os.stat(file.real_path).st_nlink > 1:
        return f"{file.path} has other hard links, which keep the content that they have now."
    return None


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
    clock: Callable[[], float] = time.time,
    progress: Progress = unreported,
) -> list[str]:
    """Apply a plan, unless anything that it read has changed. Returns what else was done."""
    if plan.refusal:
        raise RefusedError(plan.refusal)
    choices = _checked(plan, choices)
    journal, directory = Journal(places, plan.session), plan.session.directory
    if not directory.is_dir():
        raise StalePlanError("The session has been deleted, so nothing was written.")
    with journal.held():
        _check_company(places, plan)
        report = recover(journal, directory)
        with session_locked(directory):
            _check_unchanged(plan, report)
            workspace, now = plan._basis.files.workspace.root, clock()
            manifest = Manifest(
                VERSION,
                "rewind",
                plan.session.path,
                workspace,
                rfc3339(now),
                plan.before,
                plan.mode,
            )
            writes = _file_writes(plan, choices) + _conversation_writes(plan, manifest, now)
            if manifest.marker or any(write.old != write.new for write in writes):
                commit(journal, manifest, writes, progress=progress)
    return report


def _checked(plan: RewindPlan, choices: Mapping[str, Choice]) -> dict[str, Choice]:
    files = {file.path: file for file in plan.files}
    for path, choice in choices.items():
        if path not in files or choice not in files[path].outcomes:
            raise UsageError(f"The plan offers no {choice!r} for {path}. See its `outcomes`.")
    return {**plan.choices("keep"), **choices}


def _check_company(places: Places, plan: RewindPlan) -> None:
    company = Company(places, plan.session)
    if refusal := company.refusal(plan.mode != "files", plan._basis.mid_turn):
        raise StalePlanError(refusal)
    if plan.files and not plan._basis.neighbours >= {other.id for other in company.neighbours}:
        raise StalePlanError("Another session has started in this workspace. Nothing was written.")


def _check_unchanged(plan: RewindPlan, report: list[str]) -> None:
    changed = [
        "The session" for path, seen in plan._basis.stamps.items() if stamp(path) != seen
    ] or [file.path for file in plan.files if _has_changed(file, plan._basis.files)]
    if changed:
        message = f"{changed[0]} has changed since the preview, so nothing was written."
        raise StalePlanError(" ".join([*report, message]))


def _has_changed(file: FileChange, files: FilePlan) -> bool:
    if len(file.outcomes) == 1:
        return False  # it will not be written, whatever it holds
    try:
        moved = os.path.realpath(os.path.join(files.workspace.root, file.path)) != file.real_path
        return moved or read_content(file.real_path) != file.current
    except OSError:
        return True


def _file_writes(plan: RewindPlan, choices: Mapping[str, Choice]) -> list[Write]:
    basis, directory = plan._basis, plan.session.directory
    writes = [
        Write(
            Path(file.real_path), file.path, True, file.current, file.outcomes[choices[file.path]]
        )
        for file in plan.files
    ]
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
