"""Asking git which names it ignores. Nothing of the repository is written."""

import os
import subprocess
import tempfile

from grokview.store.checkpoints.deadline import Deadline
from grokview.store.checkpoints.problems import OutOfTimeError, SkippedError

_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null")
_NONE_IGNORED = 1  # an exit code of check-ignore


class Ignores:
    """The rules of one repository, or of the `.gitignore` files in a tree that is none."""

    def __init__(self, top: bytes, deadline: Deadline) -> None:
        self._deadline = deadline
        self._top = top
        self._is_repository = os.path.lexists(top + b".git")
        self._tracked: set[bytes] | None = None

    def among(self, paths: list[bytes]) -> set[bytes]:
        """Return those that are ignored, are not tracked, and hold nothing that is."""
        # With the index, each path would cost a pass over it. `./` keeps a name from being magic.
        command = ("check-ignore", "--no-index", "-z", "--stdin")
        given = b"".join(b"./" + path + b"\0" for path in paths)
        try:
            answer = self._git(*command, given=given) if self._is_repository else None
            if answer is None:
                answer = self._git_without_repository(*command, given=given)
        except FileNotFoundError:  # without git, nothing is ignored
            return set()
        if answer is None:
            raise SkippedError(
                f"git could not say what is ignored in {os.fsdecode(self._top)}. "
                "Check that `git status` works there."
            )
        ignored = {path.removeprefix(b"./") for path in answer.split(b"\0") if path}
        return ignored - self._tracked_paths() if ignored else ignored

    def _tracked_paths(self) -> set[bytes]:
        """Return the tracked files that a rule would ignore, and the folders above them."""
        if self._tracked is None:
            self._tracked = set()
            command = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
            answer = self._git(*command) if self._is_repository else None
            for path in (answer or b"").split(b"\0"):
                while path and path not in self._tracked:
                    self._tracked.add(path)
                    path = os.path.dirname(path)
        return self._tracked

    def _git_without_repository(self, *arguments: str, given: bytes) -> bytes | None:
        # It is made anew each time: in the store, an agent could give it a configuration to run.
        with tempfile.TemporaryDirectory(prefix="grokview-") as empty:
            os.mkdir(f"{empty}/objects")
            os.mkdir(f"{empty}/refs")
            with open(f"{empty}/HEAD", "w") as head:
                head.write("ref: refs/heads/main\n")
            return self._git(f"--git-dir={empty}", "--work-tree=.", *arguments, given=given)

    def _git(self, *arguments: str, given: bytes = b"") -> bytes | None:
        """Return git's output, or None if it failed."""
        variables = {name: text for name, text in os.environ.items() if not name.startswith("GIT_")}
        variables["GIT_CEILING_DIRECTORIES"] = os.fsdecode(os.path.dirname(self._top.rstrip(b"/")))
        variables["GIT_NO_LAZY_FETCH"] = "1"
        variables["GIT_FLUSH"] = "0"
        try:
            done = subprocess.run(
                ["git", "--no-optional-locks", *_SETTINGS, *arguments],
                cwd=self._top,
                env=variables,
                input=given,
                capture_output=True,
                timeout=self._deadline.seconds_left,
            )
        except subprocess.TimeoutExpired:
            raise OutOfTimeError from None
        return done.stdout if done.returncode in (0, _NONE_IGNORED) else None
