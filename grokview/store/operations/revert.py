"""Planning a revert: some prompts' changes come out of the files, and all else stays."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from grokview.store.disk.places import Places
from grokview.store.disk.stamps import Stamp
from grokview.store.files.checkpointed.caveats import coverage_warnings, unseen_warnings
from grokview.store.files.history import FileHistory, falls_before
from grokview.store.files.selection import Selection
from grokview.store.files.trail import Change
from grokview.store.model.changes import Choice, FileChange
from grokview.store.model.errors import UsageError
from grokview.store.model.evidence import Evidence
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.session import Session
from grokview.store.model.workspace import Workspace
from grokview.store.operations.directory_plan import directory_phrases, plan_directories
from grokview.store.operations.interruption import interruption_warning
from grokview.store.operations.revert_hunk import ChosenHunk
from grokview.store.operations.revert_scope import Found, RevertRequest, RevertScope, find_files
from grokview.store.operations.revert_sentence import numbered, sentence_for
from grokview.store.operations.running_sessions import RunningSessions
from grokview.store.operations.session_changes import SessionChanges
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.session_files import SessionFiles, prompt_at
from grokview.store.transaction.directories import Directories

MID_TURN = "grok is in the middle of a turn. Wait for it to end, then revert."
_LOG_LAG = 0.4  # seconds; grok answers before it has logged the end of the turn


@dataclass(frozen=True, kw_only=True)
class RevertBasis:
    """What a plan read and worked out, beyond what it shows."""

    workspace: Workspace
    selections: Mapping[str, Selection]  # by the file's name
    prompt_keys: tuple[str, ...]  # of every prompt of the session
    hunk: ChosenHunk | None
    directories: Directories
    mid_turn: bool
    stamps: Mapping[str, Stamp | None]
    neighbours: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class RevertPlan:
    session: Session
    first: int
    last: int
    prompts: tuple[str, ...]  # the first words of each, from `first` to `last`
    subject: str  # what is taken out, in words: "#3", or "one hunk of cart.py from #3 to #5"
    files: tuple[FileChange, ...]  # conflicts first
    folders: tuple[str, ...]  # what becomes of folders that the files do not show, in words
    commands: tuple[str, ...]  # they ran in those turns, and what they did is not recorded
    warnings: tuple[str, ...]
    refusal: str | None  # why the plan cannot be applied
    _basis: RevertBasis = field(repr=False)

    def choices(self, on_conflict: Choice = "merge") -> dict[str, Choice]:
        return {file.path: file.choice_for(on_conflict) for file in self.files}

    def sentence(self, choices: Mapping[str, Choice] | None = None) -> str | None:
        """Return words to paste that tell the agent. None if these choices change nothing."""
        chosen = {**self.choices("keep"), **(choices or {})}
        written = [(file, chosen[file.path]) for file in self.files if chosen[file.path] != "keep"]
        if not written and not self.folders:
            return None
        return sentence_for(self.first, self.prompts, written, self._basis.hunk)


def plan_revert(
    places: Places, changes: SessionChanges, request: RevertRequest, progress: Progress = unreported
) -> RevertPlan:
    session = changes.session
    running = RunningSessions(places, session)
    stored = SessionFiles(session, between(progress, 0, 0.4))
    if running.is_held and _is_mid_turn(stored):
        time.sleep(_LOG_LAG)  # the turn may just have ended
        stored = SessionFiles(session, between(progress, 0, 0.4))
    first, last = _ends(request.prompts, stored)
    witness = GrokWitness(stored)
    workspace = witness.workspace
    moment = witness.moment_before(first)
    end = witness.moment_before(last + 1).time
    evidence = witness.since(moment, between(progress, 0.4, 0.7))
    history = FileHistory(witness)
    period = history.period(moment, evidence)
    own = history.joined(_of_prompts(evidence, first, last, end), end)

    def is_wanted(change: Change) -> bool:
        is_earlier = change.prompt_index is not None and change.prompt_index < first
        return change.author == "agent" and not is_earlier and falls_before(change, last, end)

    commands = [run.text for run in own.uncovered_commands if not run.abandoned]
    why_unusable = workspace.why_unusable()
    scope = RevertScope(request, workspace, cache(lambda: changes.of_prompts(first, last)))
    found = Found()
    unmatched = []
    if not why_unusable:
        found = find_files(period, scope, is_wanted, between(progress, 0.7, 1))
        unmatched = scope.check_paths(
            found.names, numbered(first, last), ran_commands=bool(commands)
        )

    directories = plan_directories(own, found.files)
    if scope.filter.given:  # then a folder comes or goes only with its files
        directories = Directories(directories.modes, kept=directories.kept)

    mid_turn = _is_mid_turn(stored)
    refusal = MID_TURN if running.is_held and mid_turn else None
    warnings = [interruption_warning(places, session), *stored.index.warnings()]
    own.damage = own.damage or period.joined.damage
    warnings += [*unmatched, *found.warnings(), *evidence.warnings, *coverage_warnings(own)]
    warnings += [*unseen_warnings(own, period.checkpoint), *running.warnings()]
    prompts = stored.outline.prompts()
    return RevertPlan(
        session=session,
        first=first,
        last=last,
        prompts=tuple(span.preview for span in prompts[first : last + 1]),
        subject=scope.subject(numbered(first, last)),
        files=tuple(sorted(found.files, key=lambda file: (not file.reason, file.path))),
        folders=tuple(directory_phrases(directories, workspace.directory)),
        commands=tuple(commands),
        warnings=tuple(filter(None, warnings)),
        refusal=f"{why_unusable}." if why_unusable else refusal,
        _basis=RevertBasis(
            workspace=workspace,
            selections=found.selections,
            prompt_keys=tuple(span.key for span in prompts),
            hunk=scope.hunk,
            directories=directories,
            mid_turn=mid_turn,
            stamps=evidence.stamps,
            neighbours=frozenset(other.id for other in running.neighbours),
        ),
    )


def _is_mid_turn(stored: SessionFiles) -> bool:
    surviving = stored.outline.surviving()
    return bool(surviving) and surviving[-1].is_open


def _of_prompts(evidence: Evidence, first: int, last: int, end: float) -> Evidence:
    """Return the evidence with only these prompts' turns and commands."""
    turns = []
    is_own: dict[tuple[str, float], bool] = {}  # a subagent may work on past its own prompt
    for turn in evidence.turns:
        is_chosen = turn.prompt_index in range(first, last + 1)
        is_own |= {(run.text, run.started): is_chosen for run in turn.runs}
        if is_chosen:
            turns.append(turn)
    commands = [c for c in evidence.commands if is_own.get((c.text, c.time), c.time < end)]
    return replace(evidence, turns=turns, commands=commands)


def _ends(prompts: int | tuple[int, int], stored: SessionFiles) -> tuple[int, int]:
    first, last = (prompts, prompts) if isinstance(prompts, int) else prompts
    for number in (first, last):
        prompt_at(stored.outline.surviving(), number)
    if last < first:
        raise UsageError(f"The prompts run backwards. Give {last} first, then {first}.")
    return first, last
