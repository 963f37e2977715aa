"""Which directories go back with the files."""

import os
from collections.abc import Iterable
from pathlib import Path

from grokview.store.files.checkpointed.directories import directory_trails
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.model.changes import FileChange
from grokview.store.model.phrases import some_of
from grokview.store.transaction.directories import Directories, mode_of


def plan_directories(joined: Joined, changes: Iterable[FileChange] = ()) -> Directories:
    # These are made if a file comes back, and not if the user leaves all of them deleted.
    folders = {os.path.dirname(change.real_path) for change in changes}
    with_files = folders | {str(above) for folder in folders for above in Path(folder).parents}
    modes = {}
    wanted = []
    unwanted = []
    new_modes = {}
    for path, (first_mode, last_mode) in directory_trails(joined).items():
        mode_now = mode_of(path)
        if first_mode is None:
            if mode_now is not None and last_mode is not None:
                unwanted.append(path)
            continue
        modes[path] = first_mode
        if mode_now is None and last_mode is None and path not in with_files:
            wanted.append(path)
        elif mode_now is not None and mode_now == last_mode != first_mode:
            new_modes[path] = first_mode
    return Directories(modes, kept=modes, wanted=wanted, unwanted=unwanted, new_modes=new_modes)


def directory_phrases(directories: Directories, base: str) -> list[str]:
    """Return in words what happens to directories, where the list of files does not show it."""
    above = {os.path.dirname(path) for path in directories.wanted}
    listed = {
        "empty folders that come back": [p for p in directories.wanted if p not in above],
        "empty folders that go": [path for path in directories.unwanted if _is_empty(path)],
        "the permissions of folders": list(directories.new_modes),
    }
    return [
        f"{what} ({some_of(os.path.relpath(path, base) + '/' for path in paths)})"
        for what, paths in listed.items()
        if paths
    ]


def _is_empty(directory: str) -> bool:
    return os.access(directory, os.R_OK) and not os.listdir(directory)
