"""Works out, for one file, what going back would write, and whether that is safe."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from grokview.store.disk.states import ABSENT, Content, FileState, read_state
from grokview.store.files.git import GitError
from grokview.store.files.history import Period, Trail
from grokview.store.files.trail import Change
from grokview.store.files.versions import Version
from grokview.store.model.workspace import Workspace
from grokview.store.travel.transaction import Write

Choice = Literal["keep", "merge", "overwrite"]

# A file that has several of these gets the first.
REASONS = {
    "modified_externally": "it changed after grok's last edit",
    "deleted_externally": "it was deleted after grok's last edit",
    "created_externally": "it was created after grok's last edit",
    "lossy_snapshot": "it may not have been UTF-8, so grok's snapshot of it cannot be trusted",
    "no_snapshot": "grok's records do not prove what it held before an edit",
    "edited_between_prompts": "it also changed in a way that grok's edits do not explain",
    "outside_workspace": "it lies outside the workspace",
    "not_a_regular_file": "it is a link, a directory or unreadable",
}


@dataclass(frozen=True)
class FileChange:
    path: str  # from the session's directory
    reason: str | None  # why it is a conflict
    real_path: str = field(repr=False)
    states: Mapping[Choice, FileState] = field(repr=False)  # what each possible choice leaves
    hint: str = ""  # a command that may have made the other changes
    offer: str = ""  # where the version to overwrite it with is from, if that is only an offer
    changed_earlier: bool = False  # a command may have changed it before grok's first edit

    @property
    def outcomes(self) -> Mapping[Choice, Content]:
        return {choice: state.data for choice, state in self.states.items()}

    @property
    def current(self) -> Content:
        return self.states["keep"].data

    @property
    def status(self) -> str:
        return "conflict" if self.reason else "clean"

    def choice_for(self, on_conflict: Choice) -> Choice:
        """Return what a policy makes of the file. One that cannot apply leaves it as it is."""
        wanted = on_conflict if self.reason else "overwrite"
        return wanted if wanted in self.states and not self.offer else "keep"

    def action(self, choice: Choice) -> str:
        if self.reason or choice == "keep":
            return choice
        return "restore" if self.states[choice].exists else "delete"


@dataclass(frozen=True)
class OtherChange:
    """A file that changed with no record of who did it. It is written only if asked for by name."""

    path: str
    has_vanished: bool
    hint: str
    real_path: str = field(repr=False)
    earlier: Version | None = field(repr=False)
    stamp: "_Stamp | None" = field(repr=False)  # of the file when the plan was made

    @property
    def restorable(self) -> bool:
        return self.earlier is not None

    @property
    def source(self) -> str | None:
        """Where the version that can be put back is from."""
        return self.earlier.origin if self.earlier else None

    @property
    def size(self) -> int:
        return self.stamp.size if self.stamp else 0

    def read_now(self) -> FileState:
        return read_state(self.real_path)


def file_write(file: FileChange, choice: Choice) -> Write:
    return Write(Path(file.real_path), file.path, True, file.states["keep"], file.states[choice])


class _Stamp(NamedTuple):
    inode: int
    size: int
    written_ns: int
    changed_ns: int


def stamp_of(path: str) -> _Stamp | None:
    """Return something that changes whenever the file or link at a path does."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return _Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def plan_change(trail: Trail, period: Period, workspace: Workspace) -> FileChange | None:
    """Return None for a file that is already as it was."""
    if _is_as_it_was(trail):
        return None
    if not workspace.contains(trail.path):
        return FileChange(trail.name, "outside_workspace", trail.path, {"keep": ABSENT})
    if trail.now is None or trail.now.is_link:
        return FileChange(trail.name, "not_a_regular_file", trail.path, {"keep": ABSENT})

    reasons = _reasons(trail)
    earliest = trail.earliest
    merged = trail.without_agent
    if earliest and not earliest.exists and os.path.islink(workspace.spelled_here(trail.name)):
        reasons.add("not_a_regular_file")  # the link's target would go, which may be the user's
        merged = None
    if not trail.now.exists and (blob := period.earlier.blob(trail.path)) and blob.is_link:
        reasons.add("not_a_regular_file")  # a snapshot of a link holds its target's text
        earliest = None
        merged = None

    states: dict[Choice, FileState] = {"keep": trail.now}
    offer = ""
    if earliest:
        states["overwrite"] = period.earlier.with_mode(trail.path, earliest)
    elif version := _offer(trail, period):
        states["overwrite"] = version.state
        offer = version.origin
    if reasons and merged:
        states["merge"] = period.earlier.with_mode(trail.path, merged)
    return FileChange(
        trail.name,
        reason=next((reason for reason in REASONS if reason in reasons), None),
        real_path=trail.path,
        states=states,
        hint=_hint(trail, period),
        offer=offer,
        changed_earlier=period.may_have_changed_before_first_edit(trail),
    )


def _is_as_it_was(trail: Trail) -> bool:
    if trail.now is None or trail.earliest is None or not trail.earliest.matches(trail.now):
        return False
    # The agent may have removed what someone else added in between.
    return trail.without_agent is None or trail.without_agent.matches(trail.now)


def _reasons(trail: Trail) -> set[str]:
    reasons = {"lossy_snapshot"} if trail.is_lossy else set()
    for change in trail.changes:
        if change.author == "unknown":
            reasons.add(_reason_of(change))
        elif not change.is_proven:
            reasons.add("no_snapshot")
    return reasons


def _reason_of(change: Change) -> str:
    if change.end != math.inf:
        return "edited_between_prompts"
    if change.after and not change.after.exists:
        return "deleted_externally"
    if change.before and not change.before.exists:
        return "created_externally"
    return "modified_externally"


def _offer(trail: Trail, period: Period) -> Version | None:
    """Return an earlier version, for a file of which no record proves what it held."""
    version = period.earlier.last_known(trail.path)
    try:
        if version and version.exists and trail.now and not version.state.matches(trail.now):
            return version
    except GitError:
        pass  # as in a partial clone that lacks the blob
    return None


def _hint(trail: Trail, period: Period) -> str:
    for change in reversed(trail.changes):
        if change.author == "unknown" and (
            hint := period.hint(trail.path, change.start, change.end)
        ):
            return hint
    return ""
