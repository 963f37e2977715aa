"""Planning a revert: some prompts' changes come out of the files, and all else stays."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from grokview.store.disk.places import Places, StrPath
from grokview.store.disk.stamps import Stamp
from grokview.store.files.history import FileHistory, Period, Trail, falls_before
from grokview.store.files.selection import Selection, select
from grokview.store.files.trail import Change
from grokview.store.model.changes import Choice, FileChange
from grokview.store.model.diffs import Changes, FileDiff
from grokview.store.model.errors import UsageError
from grokview.store.model.path_filter import PathFilter
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.session import Session
from grokview.store.model.workspace import Workspace
from grokview.store.operations.file_plan import caveats
from grokview.store.operations.interruption import interruption_warning
from grokview.store.operations.revert_files import listed, plan_file, with_renames_tied
from grokview.store.operations.revert_hunk import ChosenHunk
from grokview.store.operations.revert_sentence import numbered, sentence_for
from grokview.store.operations.running_sessions import RunningSessions
from grokview.store.operations.session_changes import SessionChanges
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.session_files import SessionFiles, prompt_at

MID_TURN = "grok is in the middle of a turn. Wait for it to end, then revert."


@dataclass(frozen=True, kw_only=True)
class RevertBasis:
    """What a plan read and worked out, beyond what it shows."""

    workspace: Workspace
    selections: Mapping[str, Selection]  # by the file's name
    prompt_keys: tuple[str, ...]  # of every prompt of the session
    hunk: ChosenHunk | None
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
    commands: tuple[str, ...]  # they ran in those turns, and what they did is not recorded
    warnings: tuple[str, ...]
    refusal: str | None  # why the plan cannot be applied
    _basis: RevertBasis = field(repr=False)

    def choices(self, on_conflict: Choice = "merge") -> dict[str, Choice]:
        return {file.path: file.choice_for(on_conflict) for file in self.files}

    def sentence(self, choices: Mapping[str, Choice] | None = None) -> str | None:
        """Return words to paste that tell the agent. None if these choices change no file."""
        chosen = {**self.choices("keep"), **(choices or {})}
        return sentence_for(self.first, self.prompts, self.files, chosen, self._basis.hunk)


@dataclass(frozen=True)
class RevertRequest:
    prompts: int | tuple[int, int]
    paths: Iterable[StrPath] = ()
    hunk: tuple[FileDiff, int] | None = None


def plan_revert(
    places: Places, changes: SessionChanges, request: RevertRequest, progress: Progress = unreported
) -> RevertPlan:
    session = changes.session
    stored = SessionFiles(session, between(progress, 0, 0.4))
    first, last = _ends(request.prompts, stored)
    witness = GrokWitness(stored)
    workspace = witness.workspace
    moment = witness.moment_before(first)
    end = witness.moment_before(last + 1).time
    evidence = witness.since(moment, between(progress, 0.4, 0.7))
    period = FileHistory(witness).period(moment, evidence)

    def is_wanted(change: Change) -> bool:
        is_earlier = change.prompt_index is not None and change.prompt_index < first
        return change.author == "agent" and not is_earlier and falls_before(change, last, end)

    commands = [run.text for run in evidence.commands if run.time < end and not run.abandoned]
    why_unusable = workspace.why_unusable()
    scope = _Scope(request, workspace, cache(lambda: changes.of_prompts(first, last)))
    found = _Found()
    if not why_unusable:
        found = _find(period, scope, is_wanted, between(progress, 0.7, 1))
        scope.require_changed(found.names, numbered(first, last), ran_commands=bool(commands))

    running = RunningSessions(places, session)
    mid_turn = stored.outline.surviving()[-1].is_open
    refusal = MID_TURN if running.is_held and mid_turn else None
    warnings = [interruption_warning(places, session), *stored.index.warnings()]
    warnings += [*evidence.warnings, *found.warnings(), *running.warnings()]
    prompts = stored.outline.prompts()
    return RevertPlan(
        session=session,
        first=first,
        last=last,
        prompts=tuple(span.preview for span in prompts[first : last + 1]),
        subject=scope.subject(numbered(first, last)),
        files=tuple(sorted(found.files, key=lambda file: (not file.reason, file.path))),
        commands=tuple(commands),
        warnings=tuple(filter(None, warnings)),
        refusal=f"{why_unusable}." if why_unusable else refusal,
        _basis=RevertBasis(
            workspace=workspace,
            selections=found.selections,
            prompt_keys=tuple(span.key for span in prompts),
            hunk=scope.hunk,
            mid_turn=mid_turn,
            stamps=evidence.stamps,
            neighbours=frozenset(other.id for other in running.neighbours),
        ),
    )


def _ends(prompts: int | tuple[int, int], stored: SessionFiles) -> tuple[int, int]:
    first, last = (prompts, prompts) if isinstance(prompts, int) else prompts
    for number in (first, last):
        prompt_at(stored.outline.surviving(), number)
    if last < first:
        raise UsageError(f"The prompts run backwards. Give {last} first, then {first}.")
    return first, last


class _Scope:
    """Which of the prompts' files a request is about, and how much of each."""

    def __init__(
        self, request: RevertRequest, workspace: Workspace, diff: Callable[[], Changes]
    ) -> None:
        self.workspace = workspace
        self.diff = diff
        self.hunk: ChosenHunk | None = None
        paths = list(request.paths)
        if request.hunk:
            hunk = ChosenHunk(*request.hunk)
            hunk.require_in(diff())
            if not PathFilter(workspace, paths).matches(hunk.file.path):
                raise UsageError(f"The hunk is in {hunk.file.path}. Leave out the paths.")
            paths = [hunk.file.path]
            self.hunk = None if hunk.is_whole_file else hunk
        self.filter = PathFilter(workspace, paths)

    def renames(self, selections: list[Selection]) -> dict[str, str]:
        """Return the new name of each file that the prompts renamed, by its old name."""
        last_states = [selection.selected[-1].after for selection in selections]
        if self.hunk or all(state is None or state.exists for state in last_states):
            return {}
        return {file.old_path: file.path for file in self.diff().files if file.old_path}

    def require_changed(self, names: set[str], prompts: str, ran_commands: bool) -> None:
        for path in self.filter.given:
            if not any(map(PathFilter(self.workspace, [path]).matches, names)):
                unseen = " A command may have changed it unrecorded." if ran_commands else ""
                raise UsageError(
                    f"No recorded change of {prompts} is in {path}.{unseen} "
                    "`grokview diff --stat` lists the files that have one."
                )

    def subject(self, prompts: str) -> str:
        if self.hunk:
            return f"one hunk of {self.hunk.file.path} from {prompts}"
        return f"{prompts} in {listed(self.filter.given)}" if self.filter.given else prompts


@dataclass
class _Found:
    files: list[FileChange] = field(default_factory=list)
    selections: dict[str, Selection] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)  # of all that the prompts changed, then or now
    reverted: list[str] = field(default_factory=list)  # the files that it has been done to
    gone: list[str] = field(default_factory=list)  # those that lack the changes for another reason

    def warnings(self) -> list[str]:
        warnings = caveats(self.files)
        if self.reverted:
            warnings.append(f"Already reverted in {listed(sorted(self.reverted))}.")
        if self.gone:
            warnings.append(f"Those changes are no longer in {listed(sorted(self.gone))}.")
        return warnings


def _find(
    period: Period, scope: _Scope, is_wanted: Callable[[Change], bool], progress: Progress
) -> _Found:
    trails = list(period.trails(progress))
    changed = [trail for trail in trails if any(map(is_wanted, trail.changes))]
    selections = select(filter(None, (trail.standing for trail in trails)), is_wanted)
    renames = scope.renames(selections)
    partners = renames | {new: old for old, new in renames.items()}
    by_first_path = {_first_path(selection): selection for selection in selections}

    found = _Found()
    for trail in changed:
        selection = by_first_path.get(trail.path)
        names = [trail.name, partners.get(trail.name), selection.name if selection else None]
        found.names.update(filter(None, names))
        if not any(map(scope.filter.matches, filter(None, names))):
            continue
        file = None
        if selection:
            if scope.hunk:
                selection = replace(selection, hunk=scope.hunk.versions(trail.reverts))
            file = plan_file(selection, period, scope.workspace)
        if selection and file:
            found.files.append(file)
            found.selections[file.path] = selection
        elif _was_reverted(trail, is_wanted):
            found.reverted.append(trail.name)
        else:
            found.gone.append(trail.name)
    found.files = with_renames_tied(found.files, renames)
    return found


def _first_path(selection: Selection) -> str:
    return selection.moves[0].path if selection.moves else selection.path


def _was_reverted(trail: Trail, is_wanted: Callable[[Change], bool]) -> bool:
    keys = {change.key for change in trail.changes if is_wanted(change)}
    return any(
        revert.undone_at is None
        and (revert.overwrote_after is not None or keys.intersection(revert.edits))
        for revert in trail.reverts
    )
