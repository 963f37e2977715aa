"""The git repository that grok and the user work in."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from tests.rig.grok import Rig
from tests.soak.dice import Dice
from tests.soak.truth import Author, Pen

SUBDIRECTORY = "app"
FIRST_FILE_COUNT = 3
IGNORE_FILE = ".gitignore"
UNSTORED_FILE = "build/out.txt"  # in an ignored directory, of which checkpoints keep no copy
# Blank lines and braces repeat, so that a merge can mistake one place for another.
FILLERS = {"": 3, "\n": 1, "}\n": 1, "}\n\n": 1}
_GIT_CONFIG = "[user]\nname=dev\nemail=dev@example.invalid\n"


class Project:
    """Its paths are relative to `root`. Those of grok and grokview are relative to `cwd`."""

    def __init__(self, rig: Rig, in_subdirectory: bool) -> None:
        self._rig = rig
        self.in_subdirectory = in_subdirectory
        self.root = rig.home / "repo"
        self.cwd = self.root / SUBDIRECTORY if in_subdirectory else self.root

    def create(self, dice: Dice, pen: Pen, has_odd_files: bool) -> None:
        """Write a few files with awkward shapes, and commit them."""

        def text(line_count: int) -> str:
            lines = (pen.line(Author.BASE) + dice.weighted(FILLERS) for _ in range(line_count))
            return "".join(lines)

        candidates = {
            "a.py": text(14),
            "d/b.py": text(14),
            "crlf.txt": text(10).replace("\n", "\r\n"),
            "nonl.txt": text(8).rstrip("\n"),
            "bom.txt": "\ufeff" + text(8),
            "empty.txt": "",
        }
        chosen = dice.sample(sorted(candidates), FIRST_FILE_COUNT)
        files = {self.cwd / name: candidates[name] for name in chosen}
        if self.in_subdirectory:
            files[self.root / "lib/sibling.py"] = text(8)
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode())
        if has_odd_files:
            self._add_odd_files(text)
        (self._rig.home / ".gitconfig").write_text(_GIT_CONFIG)
        self.shell("git init -qb main && git add -A && git commit -qm start").check_returncode()

    def _add_odd_files(self, text: Callable[[int], str]) -> None:
        """Write the kinds of file that only checkpoints can bring back."""
        files = {
            IGNORE_FILE: b".env\nbuild/\n",
            UNSTORED_FILE: text(3).encode(),
            ".env": text(3).encode(),
            "assets/logo.bin": b"\0\xff\x89" + text(3).encode(),
            "assets/latin.txt": text(6).encode("latin-1") + b"caf\xe9\n",
            "run it.sh": text(6).encode(),
        }
        for name, content in files.items():
            (self.cwd / name).parent.mkdir(exist_ok=True)
            (self.cwd / name).write_bytes(content)
        (self.cwd / ".env").chmod(0o600)
        (self.cwd / "run it.sh").chmod(0o755)
        (self.cwd / "start").symlink_to("run it.sh")

    def git_state(self) -> bytes:
        """Return what is staged, where each ref points, and the stash."""
        listing = "git ls-files --stage; git rev-parse HEAD; git for-each-ref; git stash list"
        return self.shell(listing).stdout

    def from_cwd(self, path: str) -> str:
        return os.path.relpath(self.root / path, self.cwd)

    def from_root(self, path: str) -> str:
        return os.path.relpath(self.cwd / path, self.root)

    def shell(self, command: str) -> subprocess.CompletedProcess[bytes]:
        return self._run("sh", "-c", command)

    def head(self) -> str:
        return self._run("git", "rev-parse", "HEAD").stdout.decode().strip()

    def committed(self, commit: str, path: str) -> bytes | None:
        """Return a file's content in a commit, or None if it is not there."""
        shown = self._run("git", "cat-file", "blob", f"{commit}:{path}")
        return None if shown.returncode else shown.stdout

    def merge(self, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
        """Return what `git merge-file` makes of three versions, or None if they conflict."""
        files = []
        for name, content in {"ours": ours, "base": base, "theirs": theirs}.items():
            file = self._rig.home / f"merge-{name}"
            file.write_bytes(content)
            files.append(file)
        merged = self._run("git", "merge-file", "-p", *files)
        return None if merged.returncode else merged.stdout

    def _run(self, *command: str | Path) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(command, cwd=self.root, env=self._rig.env, capture_output=True)
