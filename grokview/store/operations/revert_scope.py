"""Which files a revert is about, and what is left to take out of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from grokview.store.disk.places import StrPath
from grokview.store.files.history import Period, Trail
from grokview.store.files.selection import Selection, select
from grokview.store.files.trail import Change
from grokview.store.model.changes import FileChange
from grokview.store.model.diffs import Changes, FileDiff
from grokview.store.model.errors import UsageError
from grokview.store.model.path_filter import PathFilter
from grokview.store.model.progress import Progress
from grokview.store.model.renames import with_renames
from grokview.store.model.workspace import Workspace
from grokview.store.operations.file_plan import caveats
from grokview.store.operations.obstacles import with_obstacles
from grokview.store.operations.revert_files import listed, plan_file, with_renames_tied
from grokview.store.operations.revert_hunk import ChosenHunk


@dataclass(frozen=True)
class RevertRequest:
    prompts: int | tuple[int, int]
    paths: Iterable[StrPath] = ()
    hunk: tuple[FileDiff, int] | None = None


class RevertScope:
    """Which of the prompts' files a request is about, and how much of each."""

    def __init__(
        self, request: RevertRequest, workspace: Workspace, diff: Callable[[], Changes]
    ) -> None:
        self.workspace = workspace
        self._diff = diff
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
        if self.hunk:
            return {}
        files = []
        for selection in selections:
            before = selection.selected[0].before
            after = selection.selected[-1].after
            if before and after:
                files.append(FileDiff(selection.name, before, after))
        return {file.old_path: file.path for file in with_renames(files) if file.old_path}

    def wanted_among(self, names: set[str]) -> set[str]:
        """Return the names that the request is about."""
        if not self.filter.given:
            return names
        return {name for path in self.filter.given for name in self._meant_by(path, names)}

    def _meant_by(self, path: str, names: set[str]) -> set[str]:
        """A link that was itself changed does not stand for its target as well."""
        name = self.workspace.name_of(path)
        if name in names:
            return {other for other in names if other == name or other.startswith(f"{name}/")}
        return set(filter(PathFilter(self.workspace, [path]).matches, names))

    def check_paths(self, names: set[str], prompts: str, ran_commands: bool) -> list[str]:
        """Warn of each path with no change to take out. Raise for one that never had any."""
        warnings = []
        for path in self.filter.given:
            if self._meant_by(path, names):
                continue
            if not self._meant_by(path, {file.path for file in self._diff().files}):
                unseen = " A command may have changed it unrecorded." if ran_commands else ""
                raise UsageError(
                    f"No recorded change of {prompts} is in {path}.{unseen} "
                    "`grokview diff --stat` lists the files that have one."
                )
            warnings.append(f"What {prompts} did to {path} has been rewound, or is not proven.")
        if not names and not warnings:
            warnings.append(f"No recorded change of {prompts} is in any file.")
        return warnings

    def subject(self, prompts: str) -> str:
        if self.hunk:
            return f"one hunk of {self.hunk.file.path} from {prompts}"
        return f"{prompts} in {listed(self.filter.given)}" if self.filter.given else prompts


@dataclass
class Found:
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


def find_files(
    period: Period, scope: RevertScope, is_wanted: Callable[[Change], bool], progress: Progress
) -> Found:
    trails = list(period.trails(progress))
    changed = [trail for trail in trails if any(map(is_wanted, trail.changes))]
    selections = select(filter(None, (trail.standing for trail in trails)), is_wanted)
    renames = scope.renames(selections)
    partners = renames | {new: old for old, new in renames.items()}
    by_first_path = {_first_path(selection): selection for selection in selections}

    found = Found(names={trail.name for trail in (*changed, *selections)})
    wanted = scope.wanted_among(found.names)
    wanted = wanted | {partners[name] for name in wanted & partners.keys()}
    for trail in changed:
        selection = by_first_path.get(trail.path)
        if trail.name not in wanted and not (selection and selection.name in wanted):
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
        elif not _came_to_nothing(trail, is_wanted):
            found.gone.append(trail.name)
    found.files = with_renames_tied(with_obstacles(found.files), renames)
    return found


def _first_path(selection: Selection) -> str:
    return selection.moves[0].path if selection.moves else selection.path


def _came_to_nothing(trail: Trail, is_wanted: Callable[[Change], bool]) -> bool:
    """Whether the prompts themselves left the file as they found it, like a scratch file."""
    changes = list(filter(is_wanted, trail.changes))
    before = changes[0].before
    after = changes[-1].after
    return before is not None and after is not None and before.matches(after)


def _was_reverted(trail: Trail, is_wanted: Callable[[Change], bool]) -> bool:
    keys = {change.key for change in trail.changes if is_wanted(change)}
    return any(
        revert.undone_at is None
        and (revert.overwrote_after is not None or keys.intersection(revert.edits))
        for revert in trail.reverts
    )
