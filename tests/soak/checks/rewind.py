"""Checks what a rewind listed and wrote, file by file."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tests.rig.model import Json
from tests.soak.findings import FILES_CHECKED, Kind
from tests.soak.programs import Answer
from tests.soak.project import UNSTORED_FILE, Project
from tests.soak.sessions import Session
from tests.soak.truth import Author, Change, Modes, Tree, listed_tokens, tokens
from tests.soak.world import World

# A command this many changes ahead of grok's first edit may be taken back along with it.
_NEARBY_CHANGES = 3


@dataclass(frozen=True)
class Rewind:
    """A rewind that was applied, to a session that does not reflect it yet."""

    session: Session
    before: int
    mode: str
    on_conflict: str
    action: str  # all of the above, in words
    answer: Answer
    old_tree: Tree
    new_tree: Tree
    old_modes: Modes
    new_modes: Modes
    files: dict[str, Json]  # grokview's list, by path from the project's root
    others: set[str]

    @property
    def restored_paths(self) -> set[str]:
        return {path for path, file in self.files.items() if file["action"] != "keep"}

    @property
    def removed_folders(self) -> set[str]:
        """A file that a command had replaced by one of these has gone back only in part."""
        return _folders_of(self.old_tree) - _folders_of(self.new_tree)


def _folders_of(tree: Tree) -> set[str]:
    return {str(folder) for path in tree for folder in Path(path).parents}


@dataclass(frozen=True)
class Reference:
    """What a file should become."""

    content: bytes | None


def reference(project: Project, content: bytes | None, edits: list[Change]) -> Reference | None:
    """Take edits out of a file with git, the last first. Return None if one conflicts."""
    for edit in reversed(edits):
        if content == edit.after:
            content = edit.before
            continue
        if content is None or edit.after is None or edit.before is None:
            return None
        content = project.merge(ours=content, base=edit.after, theirs=edit.before)
        if content is None:
            return None
    return Reference(content)


def check_files(world: World, rewind: Rewind) -> None:
    dropped = rewind.session.edits_from(rewind.before)
    paths = {*rewind.old_tree, *rewind.new_tree, *rewind.files, *(edit.path for edit in dropped)}
    for path in sorted(paths):
        edits = [edit for edit in dropped if edit.path == path]
        _FileCheck(world, rewind, path, edits).run()


def _added_by(edits: list[Change]) -> set[str]:
    """Return the tokens that edits added, but for those that an earlier one had removed."""
    added: set[str] = set()
    removed: set[str] = set()
    for edit in edits:
        added |= edit.added - removed
        removed |= edit.removed
    return added


def _changes_mode(change: Change) -> bool:
    return change.mode_before != change.mode_after


class _FileCheck:
    def __init__(self, world: World, rewind: Rewind, path: str, edits: list[Change]) -> None:
        """`edits` are those that the rewind should take out of the file."""
        self._world = world
        self._rewind = rewind
        self._path = path
        self._edits = edits
        self._listed = rewind.files.get(path)
        self._old = rewind.old_tree.get(path)
        self._new = rewind.new_tree.get(path)
        self._is_murky = path in rewind.session.murky_paths
        self._story = world.truth.story(edits[0]) if edits else []
        self._added = _added_by(edits)

    def run(self) -> None:
        report = self._world.report
        rewind = self._rewind
        is_restored = self._path in self._rewind.restored_paths
        keeps_mode = rewind.old_modes.get(self._path) == rewind.new_modes.get(self._path)
        if not is_restored and (self._old != self._new or not keeps_mode):
            self._find(Kind.UNLISTED_WRITE)
        if self._path == self._world.project.from_root(UNSTORED_FILE):
            if self._old and self._new is None and not self._added:
                self._find(Kind.UNSTORED_DELETED)
            return
        if self._rewind.mode == "conversation" or not (self._edits or self._listed):
            return
        report.count(FILES_CHECKED)
        if self._world.profile.is_hooked:
            self._check_with_checkpoints()
        if not self._listed:
            self._check_omission()
        elif self._listed["reason"] == "outside_workspace":
            report.count("files outside the workspace")
        elif is_restored:
            self._check_reason()
            self._check_content()
        else:
            self._check_reason()
            self._check_keeping()

    def _check_omission(self) -> None:
        """A file may be left out only if nothing of the dropped edits is in it."""
        has_dropped_lines = bool(tokens(self._old) & self._added)
        has_net_change = self._edits_explain_it() and self._edits[0].before != self._old
        if (has_dropped_lines or has_net_change) and not self._is_murky:
            self._find(Kind.NOT_LISTED)

    def _check_reason(self) -> None:
        """A file is no conflict if only the dropped edits, and rewinds, have changed it."""
        reason = self._listed["reason"]
        if not reason or self._is_murky or not self._edits_explain_it():
            return
        if self._is_the_agents_alone() and not self._world.profile.is_hooked:
            self._find(Kind.NO_SNAPSHOT if reason == "no_snapshot" else Kind.FALSE_CONFLICT)

    def _is_the_agents_alone(self) -> bool:
        others = [change for change in self._story if change not in self._edits]
        return all(change.author is Author.GROKVIEW for change in others)

    def _check_with_checkpoints(self) -> None:
        """What only the agent changed comes back exactly, and every other mode is kept."""
        old_mode = self._rewind.old_modes.get(self._path)
        new_mode = self._rewind.new_modes.get(self._path)
        changed_modes = [change for change in self._story if _changes_mode(change)]
        if self._is_exactly_known(old_mode):
            self._world.report.count("files exact")
            first = self._edits[0]
            if self._listed and self._listed["reason"]:
                self._find(Kind.NOT_CLEAN)
            elif (self._new, new_mode) != (first.before, first.mode_before):
                self._find(Kind.NOT_EXACT, wanted=repr(first.before), got=repr(self._new))
        elif old_mode and new_mode != old_mode and not set(changed_modes) & set(self._edits):
            self._find(Kind.WRONG_MODE, was=oct(old_mode), got=new_mode and oct(new_mode))

    def _is_exactly_known(self, mode: int | None) -> bool:
        if self._is_murky or not self._edits_explain_it() or not self._is_the_agents_alone():
            return False
        if any(edit.may_be_unproven for edit in self._edits) or self._is_blocked():
            return False
        found = [edit.mode_before for edit in self._edits[1:]] + [mode]
        return found == [edit.mode_after for edit in self._edits]

    def _is_blocked(self) -> bool:
        """Whether a file that stays lies where this one, or a folder of it, would go."""
        path = Path(self._path)
        staying = map(Path, self._rewind.new_tree.keys() & self._rewind.old_tree.keys())
        return any(other in path.parents or path in other.parents for other in staying)

    def _check_keeping(self) -> None:
        """If a merge was asked for, a file should be kept only where git cannot merge either."""
        if self._rewind.on_conflict != "merge" or self._is_murky:
            return
        if any(edit.may_be_unproven for edit in self._edits):
            return
        wanted = reference(self._world.project, self._old, self._edits)
        if wanted and wanted.content != self._old:
            self._find(Kind.MERGE_NOT_OFFERED)

    def _check_content(self) -> None:
        """Report the worst that is wrong with a file that was written."""
        is_merge = bool(self._listed["reason"])
        self._world.report.count("files merged" if is_merge else "files restored")
        lost = tokens(self._old) - tokens(self._new) - self._added
        returned = tokens(self._new) - tokens(self._old)
        truth = self._world.truth
        revived = {token for token in returned if truth.was_removed_by_user(self._path, token)}
        if revived or any(Author.USER.wrote(token) for token in lost):
            self._find(
                Kind.LOST_USER_WORK, lost=listed_tokens(lost), revived=listed_tokens(revived)
            )
            return
        if self._is_murky:
            return
        if any(self._world.profile.is_hooked or not Author.SHELL.wrote(token) for token in lost):
            kind = Kind.MERGE_LOST_LINES if is_merge else Kind.RESTORE_LOST_LINES
            self._find(kind, lost=listed_tokens(lost))
        elif left := tokens(self._new) & self._added:
            kind = Kind.MERGE_LEFT_LINES if is_merge else Kind.RESTORE_LEFT_LINES
            self._find(kind, left=listed_tokens(left))
        elif self._edits and not self._involves_a_command():
            wanted = reference(self._world.project, self._old, self._edits)
            if wanted and wanted.content != self._new:
                kind = Kind.MERGE_DIFFERS if is_merge else Kind.RESTORE_DIFFERS
                self._find(kind, wanted=repr(wanted.content), got=repr(self._new))

    def _edits_explain_it(self) -> bool:
        """Whether each edit found what the one before left, and the last left what is there."""
        if not self._edits or self._edits[-1].after != self._old:
            return False
        return all(earlier.after == later.before for earlier, later in pairwise(self._edits))

    def _involves_a_command(self) -> bool:
        """Whether a command's change may rightly have gone with the edits, or stayed."""
        if self._world.profile.is_hooked:
            return False
        first = self._edits[0].number
        nearby = self._world.truth.changes[max(0, first - _NEARBY_CHANGES) : first]
        return any(change.author is Author.SHELL for change in nearby + self._story)

    def _find(self, kind: Kind, **details: object) -> None:
        plan = "not listed"
        if self._listed:
            plan = f"{self._listed['action']} ({self._listed['reason'] or 'clean'})"
        self._world.report.find(
            kind,
            action=self._rewind.action,
            path=self._path,
            plan=plan,
            caveat="an earlier rewind spoiled this file's records" if self._is_murky else None,
            **details,
            story=[self._story_line(change) for change in self._story],
        )

    def _story_line(self, change: Change) -> str:
        return f"{change} [to take back]" if change in self._edits else str(change)
