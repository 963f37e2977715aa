"""One spelling for each file, on file systems that take `README` and `readme` for one name."""

import os
import unicodedata

_DEEPEST = 200  # directories; only a damaged record has more


class Spellings:
    def __init__(self) -> None:
        self._first_seen: dict[str, str] = {}
        self._listings: dict[str, set[str]] = {}

    def usual(self, path: str) -> str:
        """Return an absolute path as the disk spells it, or else as it was first asked for."""
        if path.count("/") > _DEEPEST:
            return path
        directory, name = os.path.split(path)
        if not name:
            return path
        directory = self.usual(directory)
        path = os.path.join(directory, name)
        if name in self._listing(directory):
            return path
        if os.path.lexists(path):
            listed = (known for known in self._listing(directory) if folded(known) == folded(name))
            return os.path.join(directory, next(listed, name))
        first = self._first_seen.setdefault(os.path.join(directory, folded(name)), path)
        return first if first != path and self._folds_case(directory) else path

    def _listing(self, directory: str) -> set[str]:
        if directory not in self._listings:
            try:
                self._listings[directory] = set(os.listdir(directory))
            except OSError:
                self._listings[directory] = set()
        return self._listings[directory]

    def _folds_case(self, directory: str) -> bool:
        """Whether a directory finds an entry under a spelling that it does not list."""
        listing = self._listing(directory)
        for name in listing:
            if name.swapcase() not in listing:
                return os.path.lexists(os.path.join(directory, name.swapcase()))
        parent = os.path.dirname(directory)
        return parent != directory and self._folds_case(parent)


def folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def are_one_file(paths: list[str]) -> bool:
    try:
        return len({os.lstat(path).st_ino for path in paths}) == 1
    except OSError:
        return False
