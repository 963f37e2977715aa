"""Planning a rewind. A plan changes nothing, and `apply_rewind` writes exactly that plan."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import get_args

from grokview.store.disk.places import Places
from grokview.store.disk.stamps import Stamp
from grokview.store.model.changes import Choice, FileChange, Mode, OtherChange
from grokview.store.model.errors import UsageError
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.session import Session
from grokview.store.operations.file_plan import FilePlan, plan_files
from grokview.store.operations.interruption import interruption_warning
from grokview.store.operations.running_sessions import RunningSessions
from grokview.store.operations.saved_chats import files_with_journal
from grokview.store.operations.turn_state import state_for_rewind, state_stamps
from grokview.store.sources.grok.chat.pruning import load_pruning
from grokview.store.sources.grok.history.recovery import History, history_at
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.reader import read_span
from grokview.store.sources.grok.log.spans import Span, split_prompt_warning
from grokview.store.sources.grok.offsets.scans import Scans
from grokview.store.sources.grok.session_files import SessionFiles, prompt_at
from grokview.store.sources.grok.state.change import StateChange
from grokview.store.sources.grok.state.mode_reminder import without_mode_reminder


@dataclass(frozen=True, kw_only=True)
class Seen:
    """What has to be as it was when a plan is applied."""

    mid_turn: bool
    stamps: Mapping[str, Stamp | None]
    neighbours: frozenset[str]  # the other sessions that run in the workspace


@dataclass(frozen=True, kw_only=True)
class Basis:
    """What a plan read and worked out, beyond what it shows."""

    cut: Span  # the first turn that goes
    previous: Span | None  # the last prompt that stays
    was_held: bool
    log_lines: int
    history: History | None  # None if the conversation stays
    state: StateChange
    files: FilePlan


@dataclass(frozen=True, kw_only=True)
class RewindPlan:
    session: Session
    before: int
    mode: Mode
    prompt: str  # the text of prompt `before`
    prompts: tuple[str, ...]  # the first words of that prompt and of each later one
    files: tuple[FileChange, ...]
    others: tuple[OtherChange, ...]  # they changed too, and nothing recorded who changed them
    commands: tuple[str, ...]  # they ran in those turns. Only checkpoints take their work back
    has_checkpoints: bool = False  # of any of those turns
    uncovered: tuple[int, ...] = ()  # the prompts whose commands have none
    uncovered_commands: tuple[str, ...] = ()  # of `commands`, those whose effects all stay
    state: tuple[str, ...]  # what else goes back, in words: todos, jobs, plan mode and the plan
    warnings: tuple[str, ...]
    refusal: str | None  # why the plan cannot be applied
    _seen: Seen = field(repr=False)
    # None if the cache had a part in the plan. Then applying it begins by planning without that.
    _basis: Basis | None = field(repr=False)

    def choices(self, on_conflict: Choice = "merge") -> dict[str, Choice]:
        return {file.path: file.choice_for(on_conflict) for file in self.files}


def plan_rewind(
    places: Places,
    session: Session,
    before: int | None,
    mode: Mode = "all",
    progress: Progress = unreported,
    may_recall: bool = True,
) -> RewindPlan:
    """Without `before`, the target is the last prompt that the user typed."""
    if mode not in get_args(Mode):
        raise UsageError(f"{mode!r} is not a mode. Choose all, conversation or files.")
    rewinds_conversation = mode != "files"
    rewinds_files = mode != "conversation"

    scans = Scans(places.cache, session, "recall" if may_recall else "scan")
    stored = files_with_journal(places, session, between(progress, 0, 0.5), scans=scans)
    surviving = stored.outline.surviving()
    prompts = stored.outline.prompts()
    if before is None:
        before = _last_typed(prompts)
    cut = prompt_at(surviving, before)

    files = plan_files(stored, cut.start, rewinds_files, between(progress, 0.5, 0.8))
    warnings = [interruption_warning(places, session), session.problem]
    warnings += stored.warnings()
    warnings += files.warnings

    history = None
    state = StateChange()
    stamps = dict(files.evidence.stamps)
    if rewinds_conversation:
        stamps |= state_stamps(session.directory)
        lineage = surviving[: bisect_left(stored.outline.live, cut.position)]
        state = state_for_rewind(stored, cut, lineage)
        warnings += state.warnings
        rules, problems = load_pruning(places.home)
        history = history_at(stored, lineage, cut, rules, between(progress, 0.8, 1))
        items = without_mode_reminder(history.items, state.grok_will_remind)
        history = replace(history, items=items)
        warnings += problems + history.losses
        warnings.append(split_prompt_warning(lineage))

    running = RunningSessions(places, session)
    mid_turn = surviving[-1].is_open
    refusal = running.refusal(rewinds_conversation, mid_turn)
    if rewinds_conversation:
        refusal = refusal or _why_no_marker_fits(stored, cut, before)
    if rewinds_files:
        refusal = refusal or _why_files_cannot_go_back(files)
        warnings += running.warnings()

    basis = Basis(
        cut=cut,
        previous=prompts[before - 1] if before else None,
        was_held=running.is_held,
        log_lines=stored.index.state.line_count,
        history=history,
        state=state,
        files=files,
    )
    neighbours = frozenset(other.id for other in running.neighbours)
    return RewindPlan(
        session=session,
        before=before,
        mode=mode,
        prompt=_prompt_text(stored, cut),
        prompts=tuple(span.preview for span in prompts[before:]),
        files=files.changes,
        others=files.others,
        commands=tuple(run.text for run in files.evidence.commands if not run.abandoned),
        has_checkpoints=bool(files.joined and files.joined.has_checkpoints),
        uncovered=files.uncovered,
        uncovered_commands=tuple(run.text for run in files.uncovered_commands if not run.abandoned),
        state=(*state.phrases, *files.directory_phrases),
        warnings=tuple(filter(None, warnings)),
        refusal=refusal,
        _seen=Seen(mid_turn=mid_turn, stamps=stamps, neighbours=neighbours),
        _basis=None if scans.is_recalled else basis,
    )


def _last_typed(prompts: list[Span]) -> int:
    typed = (number for number in reversed(range(len(prompts))) if prompts[number].typed)
    return next(typed, 0)


def _prompt_text(stored: SessionFiles, span: Span) -> str:
    entries = read_span(stored.index.path, span)
    return next((entry.text for entry in entries if entry.starts_turn), span.preview)


def _why_no_marker_fits(stored: SessionFiles, cut: Span, before: int) -> str | None:
    """A marker must cut the log at the right prompt, and leave grok's other count right too."""
    has_log = stored.outline is stored.index.outline
    counted_on_resume = min(stored.index.outline.resume_count, cut.markers_before)
    if counted_on_resume == before and (has_log or before == 0):
        return None
    cause = "`!` commands or images make grok count this session's prompts in two ways"
    if not has_log:
        cause = f"the session's {LOG} is missing or empty"
    return (
        f"No rewind marker would make grok agree on a cut before #{before}, because {cause}. "
        "Fork instead: a fork is cut exactly."
    )


def _why_files_cannot_go_back(files: FilePlan) -> str | None:
    why = files.witness.workspace.why_unusable()
    if why and files.has_edits:
        return f"{why}. Rewind the conversation alone, or fork."
    return None
