"""How much a file or a directory holds."""

import contextlib
import os
import stat


def size_of(path: str | os.PathLike[str]) -> int:
    """Return the bytes of a file, or of all below a directory. Links are not followed."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return 0
    if not stat.S_ISDIR(status.st_mode):
        return status.st_size
    total = 0
    waiting = [os.fspath(path)]
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as children:
            for child in children:
                if child.is_dir(follow_symlinks=False):
                    waiting.append(child.path)
                    continue
                with contextlib.suppress(OSError):  # a running agent may just have removed it
                    total += child.stat(follow_symlinks=False).st_size
    return total
