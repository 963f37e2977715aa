"""The tree that a session works in: the only place where going back may write files."""

import os
import re
from collections.abc import Sequence

from grokview.store.disk.paths import find_checkout, is_within
from grokview.store.disk.spelling import Spellings


class Workspace:
    """The git checkout around a session's directory, unless that is the user's home."""

    def __init__(
        self, cwd: str, former_cwds: Sequence[str] = (), private: Sequence[str] = ()
    ) -> None:
        """`former_cwds` are where a fork's turns ran. `private` are the agent's own folders."""
        self.cwd = _without_nul(cwd)
        self.former_cwds = tuple(map(_without_nul, former_cwds))
        self._spellings = Spellings()
        self._resolved: dict[str, str] = {}
        self.directory = self._spellings.usual(os.path.realpath(self.cwd))
        self.checkout = None if self.why_unusable() else find_checkout(self.directory)
        self.root = self.directory
        if self.checkout and self.checkout != os.path.realpath(os.path.expanduser("~")):
            self.root = self.checkout
        self._private = [os.path.realpath(folder) for folder in private]
        self._moves = self._list_moves()

    def why_unusable(self) -> str | None:
        if re.match(r"[A-Za-z]:[\\/]|\\\\", self.cwd):
            return f"The session was recorded on Windows, in {self.cwd}, so its files are not here"
        if not os.path.isabs(self.cwd) or not os.path.isdir(self.cwd):
            return f"The session's directory, {self.cwd}, has gone or is on another machine"
        return None

    def _list_moves(self) -> list[tuple[str, str]]:
        """Return pairs of a directory that records speak of, and the one that it means now."""
        moves = [(self.cwd, self.directory)]
        # grok logs some paths with the links in them resolved.
        formers = [*self.former_cwds, *(os.path.realpath(cwd) for cwd in self.former_cwds)]
        moves += [(former, self.directory) for former in formers]
        below_root = self.directory.removeprefix(self.root)
        if below_root:
            moves.append((self.root, self.root))
            for former in formers:
                if former.endswith(below_root):
                    moves.append((former.removesuffix(below_root), self.root))
        return [(old.rstrip("/") + "/", new) for old, new in moves if old]

    def spelled_here(self, recorded: str) -> str:
        """Return a recorded path as an absolute one of this workspace, with its links intact."""
        recorded = _without_nul(recorded)
        for old, new in self._moves:
            if recorded.startswith(old):
                return os.path.join(new, recorded.removeprefix(old).lstrip("/"))
        return os.path.join(self.directory, recorded)

    def resolve(self, recorded: str) -> str:
        """Return the real file that a recorded path leads to, through every link."""
        if recorded not in self._resolved:
            real_path = os.path.realpath(self.spelled_here(recorded))
            self._resolved[recorded] = self._spellings.usual(real_path)
        return self._resolved[recorded]

    def contains(self, real_path: str) -> bool:
        return real_path != self.root and is_within(real_path, self.root)

    def is_private(self, real_path: str) -> bool:
        """Whether the agent keeps the file for itself, as it does a plan."""
        for folder in self._private:
            if is_within(real_path, folder):
                # The workspace itself may lie there, as a worktree that the agent made does.
                return not (is_within(self.root, folder) and self.contains(real_path))
        return False

    def name_of(self, recorded: str) -> str:
        """Return a path as the user knows it: from the session's directory."""
        spelled = os.path.normpath(self.spelled_here(recorded))
        return os.path.relpath(self._spellings.usual(spelled), self.directory)


def _without_nul(path: str) -> str:
    return path.replace("\0", "\ufffd")
