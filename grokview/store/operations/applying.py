"""What applying a rewind and a revert share: the choices, and the checks that a plan is fresh."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set

from grokview.store.disk.stamps import Stamp, change_stamp, stamp
from grokview.store.disk.states import read_in_place
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.errors import StalePlanError, UsageError
from grokview.store.operations.running_sessions import RunningSessions


def completed(files: Sequence[FileChange], choices: Mapping[str, Choice]) -> dict[str, Choice]:
    """Return a choice for every file. A conflict that has none is kept."""
    by_path = {file.path: file for file in files}
    for path, choice in choices.items():
        if path not in by_path or choice not in by_path[path].states:
            raise UsageError(f"The plan offers no {choice!r} for {path}. See its `outcomes`.")
    return {file.path: choices.get(file.path) or file.choice_for("keep") for file in files}


def require_no_new_neighbour(
    files: Sequence[FileChange], running: RunningSessions, known: Set[str]
) -> None:
    if files and not {other.id for other in running.neighbours} <= known:
        raise StalePlanError("Another session has started in this workspace. Nothing was written.")


def require_unchanged(
    stamps: Mapping[str, Stamp | None],
    files: Iterable[FileChange],
    others: Iterable[OtherChange],
    directory: str,
    report: list[str],
) -> None:
    changed = ["The session" for path, seen in stamps.items() if stamp(path) != seen]
    changed += [file.path for file in files if _has_changed(file, directory)]
    changed += [other.path for other in others if change_stamp(other.real_path) != other.stamp]
    if changed:
        message = f"{changed[0]} has changed since the preview, so nothing was written."
        raise StalePlanError(" ".join([*report, message]))


def _has_changed(file: FileChange, directory: str) -> bool:
    if len(file.states) == 1:
        return False  # it will not be written, whatever it holds
    try:
        now = read_in_place(file.real_path)
        named = os.path.normpath(os.path.join(directory, file.path))
        if now.exists and named != file.real_path and not os.path.samefile(named, file.real_path):
            return True  # a link on the way to it leads elsewhere now
    except OSError:
        return True
    return not now.matches(file.states["keep"])
