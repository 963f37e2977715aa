"""What going back would do to each file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from grokview.store.disk.stamps import ChangeStamp
from grokview.store.disk.states import Content, FileState, read_state
from grokview.store.model.phrases import some_of

__all__ = [
    "REASONS",
    "Action",
    "Choice",
    "FileChange",
    "FileState",
    "Mode",
    "OtherChange",
    "Reason",
    "Version",
]

# Of a version; the most trusted first.
Basis = Literal["disk", "checkpoint", "snapshot", "log", "git"]
Mode = Literal["all", "conversation", "files"]
# "earlier" goes back past what a command may have done ahead of the agent's first edit.
Choice = Literal["keep", "merge", "overwrite", "earlier"]
Action = Choice | Literal["restore", "delete"]
Reason = Literal[
    "modified_externally",
    "deleted_externally",
    "created_externally",
    "lossy_snapshot",
    "no_snapshot",
    "edited_between_prompts",
    "outside_workspace",
    "not_a_regular_file",
    "changed_later",
    "other_end_of_rename",
    "uncertain_author",
    "only_copy",
    "too_large",
]

# A file that has several of these gets the first.
REASONS: dict[Reason, str] = {
    "only_copy": "it may be the only copy of something that cannot be put back",
    "uncertain_author": "grok's command may have changed it, but so may somebody else",
    "modified_externally": "it changed after grok's last edit",
    "deleted_externally": "it was deleted after grok's last edit",
    "created_externally": "it was created after grok's last edit",
    "lossy_snapshot": "it may not have been UTF-8, so grok's snapshot of it cannot be trusted",
    "too_large": "it was past the size limit of checkpoints, so one version of it is not known",
    "no_snapshot": "grok's records do not prove what it held before an edit",
    "edited_between_prompts": "it also changed in a way that grok's edits do not explain",
    "outside_workspace": "it lies outside the workspace",
    "not_a_regular_file": "it is a link, a directory or unreadable",
    "changed_later": "later prompts changed the same lines, or built on the file",
    "other_end_of_rename": "the other end of its rename is a conflict",
}


@dataclass(frozen=True)
class Version:
    """What a file held at some moment, and where that is known from."""

    basis: Basis
    origin: str  # for people: "git's commit 1a2b3c4"
    exists: bool
    _load: Callable[[], FileState] = field(repr=False, compare=False)
    is_exact: bool = False  # if not, the file may have differed from this at the moment asked for

    @classmethod
    def of(cls, state: FileState, basis: Basis, origin: str) -> "Version":
        return cls(basis, origin, state.exists, lambda: state)

    @cached_property
    def state(self) -> FileState:
        """It is read on first use, since there may be thousands of versions on offer."""
        return self._load()


@dataclass(frozen=True)
class FileChange:
    path: str  # from the session's directory
    reason: Reason | None  # why it is a conflict
    real_path: str = field(repr=False)
    states: Mapping[Choice, FileState] = field(repr=False)  # what each possible choice leaves
    hint: str = ""  # a command that may have made the other changes
    later_work: str = ""  # in a revert: what else has been done to it, in words
    goes_with: str = ""  # in a revert: the path at the other end of its rename
    offer: str = ""  # where the version to overwrite it with is from, if that is only an offer
    changed_earlier: bool = False  # a command may have changed it before grok's first edit
    earlier_source: str = ""  # where the state of the choice "earlier" is from, if it has one
    loses_mode: bool = False  # it would be made anew, and its mode is not known
    commands: tuple[str, ...] = ()  # that checkpoints show to have changed it, in order
    doubt: str = ""  # what makes it a conflict, where the reason alone does not say

    @property
    def outcomes(self) -> Mapping[Choice, Content]:
        return {choice: state.data for choice, state in self.states.items()}

    @property
    def current(self) -> Content:
        return self.states["keep"].data

    @property
    def status(self) -> Literal["clean", "conflict"]:
        return "conflict" if self.reason else "clean"

    def choice_for(self, on_conflict: Choice) -> Choice:
        """Return what a policy makes of the file. One that cannot apply leaves it as it is."""
        wanted = on_conflict if self.reason else "overwrite"
        return wanted if wanted in self.states and not self.offer else "keep"

    def action(self, choice: Choice) -> Action:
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
    stamp: ChangeStamp | None = field(repr=False)  # of the file when the plan was made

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


def earlier_change_warnings(
    files: Sequence[FileChange], choices: Mapping[str, Choice]
) -> list[str]:
    """Return what to beware of in the files that a command may have changed first."""
    touched = [file.path for file in files if file.changed_earlier]
    stopping = [path for path in touched if choices.get(path) not in ("earlier", "keep")]
    passing = [path for path in touched if choices.get(path) == "earlier"]
    warnings = []
    if stopping:
        warnings.append(
            "A command ran before grok first edited these, and may have changed them too. "
            f"They go back only as far as that edit: {some_of(stopping)}."
        )
    if passing:
        warnings.append(
            "These go back past grok's first edit, to an earlier version that may not be how "
            f"they were then: {some_of(passing)}."
        )
    return warnings


def warnings_given(
    warnings: Sequence[str], files: Sequence[FileChange], choices: Mapping[str, Choice]
) -> tuple[str, ...]:
    """Return a plan's warnings as they stand once these choices are made."""
    as_planned = earlier_change_warnings(files, {})
    current = []
    for warning in warnings:
        current += earlier_change_warnings(files, choices) if warning in as_planned else [warning]
    return tuple(current)
