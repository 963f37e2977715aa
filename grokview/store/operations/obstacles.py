"""A file cannot come back while a directory has its place, or a file that of its directory."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grokview.store.disk.paths import is_real_directory
from grokview.store.model.changes import Choice, FileChange
from grokview.store.model.errors import UsageError


def with_obstacles(changes: Sequence[FileChange]) -> list[FileChange]:
    """Make a conflict of each file whose obstacles do not go by themselves."""
    by_path = {change.real_path: change for change in changes}
    return [_checked(change, by_path) for change in changes]


def _checked(change: FileChange, by_path: Mapping[str, FileChange]) -> FileChange:
    if change.current is not None or not any(state.exists for state in change.states.values()):
        return change
    checked = change
    for path in _obstacles(change.real_path):
        other = by_path.get(path)
        is_removable = other is not None and _is_deleted(other, "overwrite")
        if other and is_removable and not other.reason:
            continue
        name = os.path.relpath(path, os.path.dirname(change.real_path))
        name = os.path.normpath(os.path.join(os.path.dirname(change.path), name))
        checked = replace(change, reason="not_a_regular_file", doubt=f"{name} is in its way")
        if not is_removable:
            return replace(checked, states={"keep": change.states["keep"]})
        # Merging every conflict must not choose this, while its obstacle is kept.
        states = dict(change.states)
        states.pop("merge", None)
        checked = replace(checked, states=states)
    return checked


def require_clear_ways(changes: Sequence[FileChange], choices: Mapping[str, Choice]) -> None:
    """Raise if the choices bring a file back, and keep what is in its way."""
    by_path = {change.real_path: change for change in changes}
    for change in changes:
        if change.current is not None or _is_deleted(change, choices[change.path]):
            continue
        for path in _obstacles(change.real_path):
            other = by_path.get(path)
            if other and not _is_deleted(other, choices[other.path]):
                raise UsageError(
                    f"{change.path} cannot come back while {other.path} stays. "
                    "Keep both as they are, or take both back."
                )


def _is_deleted(change: FileChange, choice: Choice) -> bool:
    return choice in change.states and not change.states[choice].exists


def _obstacles(path: str) -> Iterator[str]:
    """Yield the files and links that have to go before a file can be made at a path."""
    if is_real_directory(path):
        for top, directories, names in os.walk(path):
            links = [name for name in directories if os.path.islink(os.path.join(top, name))]
            yield from (os.path.join(top, name) for name in [*names, *links])
        return
    above = os.path.dirname(path)
    while not is_real_directory(above):
        path = above
        above = os.path.dirname(above)
    if os.path.lexists(path):
        yield path
