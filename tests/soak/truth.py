"""The ground truth: what the tree holds, and who made each change to it."""

import itertools
import os
import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from tests.soak.dice import Dice
from tests.soak.findings import Report

Tree = dict[str, bytes]  # by relative path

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
    """Return every file below a directory, but for git's own and for locks."""
    tree = {}
    for top, directories, names in os.walk(root):
        directories[:] = [name for name in directories if name != ".git"]
        for name in names:
            if name != ".git" and not name.endswith(".lock"):
                file = Path(top, name)
                tree[str(file.relative_to(root))] = file.read_bytes()
    return tree


def differing_paths(one: Tree, other: Tree) -> list[str]:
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
        words += [f"+{token}" for token in sorted(self.added)[:_MOST_TOKENS_SHOWN]]
        words += [f"-{token}" for token in sorted(self.removed)[:_MOST_TOKENS_SHOWN]]
        return " ".join(words)


class Truth:
    """The tree as last read, and all its changes. Whatever may write must `observe` afterwards."""

    def __init__(self, root: Path, report: Report) -> None:
        self._root = root
        self._report = report
        self._last_remover: dict[str, Author] = {}
        self.tree = read_tree(root)  # replaced, and never changed in place
        self.changes: list[Change] = []

    def observe(self, author: Author, how: str) -> list[Change]:
        """Read the tree again, and return what changed as the work of `author`."""
        tree = read_tree(self._root)
        found = []
        for path in differing_paths(self.tree, tree):
            change = Change(
                number=len(self.changes),
                author=author,
                how=how,
                path=path,
                before=self.tree.get(path),
                after=tree.get(path),
            )
            self.changes.append(change)
            found.append(change)
            self._last_remover |= dict.fromkeys(change.removed, author)
            self._report.tell(f"    {change}")
        self.tree = tree
        return found

    def was_removed_by_user(self, token: str) -> bool:
        return self._last_remover.get(token) is Author.USER

    def story(self, first: Change) -> list[Change]:
        """Return a change, and every later one to the same file."""
        return [change for change in self.changes[first.number :] if change.path == first.path]
