"""Questions about paths."""

import os


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(directory.rstrip("/") + "/")


def find_checkout(directory: str) -> str | None:
    """Return the top of the git checkout around a directory, if there is one."""
    while not os.path.exists(os.path.join(directory, ".git")):
        directory, child = os.path.split(directory)
        if not child:
            return None
    return directory


def is_reached_directly(path: str | os.PathLike[str]) -> bool:
    """Whether no link lies on the way to a path. The path itself may be one."""
    parent = os.path.dirname(path)
    return os.path.realpath(parent) == parent


def is_real_directory(path: str | os.PathLike[str]) -> bool:
    """Whether a path is a directory, and neither a link nor behind one."""
    return os.path.isdir(path) and os.path.realpath(path) == os.fspath(path)
