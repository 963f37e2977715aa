"""The ground truth: what the tree holds, and who made each change to it."""

import itertools
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from tests.soak.dice import Dice
from tests.soak.findings import Report

Tree = dict[str, bytes]  # by relative path. A link holds its target
Modes = dict[str, int]  # by relative path, with the bits that tell a link

WORDS = ("foo", "bar", "baz", "é")
_TOKEN = re.compile(rb"\b[BGUS]\d+x\b")
_MOST_TOKENS_SHOWN = 4


class Author(Enum):
    """Who changed a file. The first four write lines, whose tokens begin with their initial."""

    BASE = "base"  # the first commit
    GROK = "grok"  # its edit tools, and its subagents'
    USER = "user"
    SHELL = "shell"
    GROK_REWIND = "grok's rewind"
    GROKVIEW = "grokview"

    @property
    def initial(self) -> str:
        return self.name[0]

    def wrote(self, token: str) -> bool:
        return token.startswith(self.initial)


def tokens(content: bytes | None) -> set[str]:
    return {token.decode() for token in _TOKEN.findall(content or b"")}


def listed_tokens(found: set[str]) -> str:
    return " ".join(sorted(found))


def read_tree(root: Path) -> Tree:
    return {
        path: os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()
        for path, file in _files(root)
    }


def read_modes(root: Path) -> Modes:
    return {path: file.lstat().st_mode for path, file in _files(root)}


def _files(root: Path) -> Iterator[tuple[str, Path]]:
    """Yield every file and link below a directory, but for git's own and for locks."""
    for top, directories, names in os.walk(root):
        directories[:] = [name for name in directories if name != ".git"]
        links = [name for name in directories if Path(top, name).is_symlink()]
        for name in names + links:
            if name != ".git" and not name.endswith(".lock"):
                file = Path(top, name)
                yield str(file.relative_to(root)), file


def is_text(content: bytes) -> bool:
    return b"\0" not in content and content.decode(errors="ignore").encode() == content


def differing_paths(one: Tree | Modes, other: Tree | Modes) -> list[str]:
    return sorted(path for path in one.keys() | other.keys() if one.get(path) != other.get(path))


class Pen:
    """Makes numbers, tokens and lines, of which no two are alike."""

    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self._numbers = itertools.count(1)

    def number(self) -> int:
        return next(self._numbers)

    def token(self, author: Author) -> str:
        return f"{author.initial}{self.number()}x"

    def line(self, author: Author) -> str:
        return f"{self.token(author)} {self._dice.choice(WORDS)}\n"


@dataclass(frozen=True)
class Change:
    """One change to one file. A content of None means that the file is absent."""

    number: int  # its place among all changes
    author: Author
    how: str
    path: str
    before: bytes | None
    after: bytes | None
    mode_before: int | None
    mode_after: int | None
    may_be_unproven: bool  # its command or its turn had no end, so a conflict is no fault

    @property
    def added(self) -> set[str]:
        return tokens(self.after) - tokens(self.before)

    @property
    def removed(self) -> set[str]:
        return tokens(self.before) - tokens(self.after)

    def __str__(self) -> str:
        words = [f"{self.author.value} ({self.how}) {self.path}"]
        if self.before is None:
            words.append("created")
        if self.after is None:
            words.append("deleted")
        if self.mode_before and self.mode_after and self.mode_before != self.mode_after:
            words.append(stat.filemode(self.mode_after))
        words += [f"+{token}" for token in sorted(self.added)[:_MOST_TOKENS_SHOWN]]
        words += [f"-{token}" for token in sorted(self.removed)[:_MOST_TOKENS_SHOWN]]
        return " ".join(words)


class Truth:
    """The tree as last read, and all its changes. Whatever may write must `observe` afterwards."""

    def __init__(self, root: Path, report: Report) -> None:
        self._root = root
        self._report = report
        self._last_remover: dict[tuple[str, str], Author] = {}  # by path and token
        self.tree = read_tree(root)  # replaced, and never changed in place
        self.modes = read_modes(root)  # likewise
        self.changes: list[Change] = []

    def observe(self, author: Author, how: str, may_be_unproven: bool = False) -> list[Change]:
        """Read the tree again, and return what changed as the work of `author`."""
        tree = read_tree(self._root)
        modes = read_modes(self._root)
        found = []
        changed = {*differing_paths(self.tree, tree), *differing_paths(self.modes, modes)}
        for path in sorted(changed):
            change = Change(
                number=len(self.changes),
                author=author,
                how=how,
                path=path,
                before=self.tree.get(path),
                after=tree.get(path),
                mode_before=self.modes.get(path),
                mode_after=modes.get(path),
                may_be_unproven=may_be_unproven,
            )
            self.changes.append(change)
            found.append(change)
            self._last_remover |= {(path, token): author for token in change.removed}
            self._report.tell(f"    {change}")
        self.tree = tree
        self.modes = modes
        return found

    def was_removed_by_user(self, path: str, token: str) -> bool:
        return self._last_remover.get((path, token)) is Author.USER

    def story(self, first: Change) -> list[Change]:
        """Return a change, and every later one to the same file."""
        return [change for change in self.changes[first.number :] if change.path == first.path]
