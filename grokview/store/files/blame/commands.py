"""Tells a command that wrote lines from one that only brought them from somewhere else.

A checkpoint proves that a command changed a file. It does not prove that the agent is the author:
`git pull` and `cp` bring lines that others wrote. What is read here only ever withholds credit, or
says where to look for the same lines.
"""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from grokview.store.disk.paths import is_within

_GIT_BRINGING = re.compile(
    r"""\bgit(?:\s+-[Cc]\s+\S+|\s+--\S+)*\s+(?:
        (?:checkout|switch)\b(?!\s+(?:-q\s+)?-[bBcC]\s+\S+\s*(?:$|[;&|]))
        |stash\b(?!\s+(?:list|show|drop)\b)
        |(?:restore|reset|merge|pull|rebase|cherry-pick|revert|clone|worktree|submodule|bisect|am)\b
        |(?:show|cat-file|archive)\b[^;&\n]*[>|]
    )|\bgh\s+(?:pr\s+checkout|repo\s+clone)\b""",
    re.VERBOSE | re.MULTILINE,
)
_MAY_COPY = re.compile(r"\b(?:cp|mv|rsync|ln|cat|head|tail)\s")
_HEREDOC = re.compile(r"""<<-?\s*['"\\]?(\w+)['"]?([^\n]*)\n.*?^\s*\1$""", re.DOTALL | re.MULTILINE)
_COPIERS = frozenset({"cp", "mv", "rsync", "ln"})
_PRINTERS = frozenset({"cat", "head", "tail"})
_REDIRECTS = frozenset({">", ">>"})
_SEPARATORS = ";&|()\n"
_UNCERTAIN = re.compile(r"[$`~{]")


class Copying(NamedTuple):
    source: str  # "" if it cannot be told, as with a pattern or a variable
    target: str  # a file or a directory; "" if it cannot be told

    def may_write(self, path: str) -> bool:
        return not self.target or is_within(path, self.target)


def brings_from_git(command: str) -> bool:
    return _GIT_BRINGING.search(_HEREDOC.sub(r"\2", command)) is not None


def copyings(command: str, directory: str) -> Iterator[Copying]:
    """Yield what a command copies or moves, but not what it has only just written itself."""
    if not _MAY_COPY.search(command):
        return
    written: set[str] = set()
    for words in _simple_commands(command):
        outputs = [after for word, after in pairwise(words) if word in _REDIRECTS]
        cut = next((at for at, word in enumerate(words) if word[:1] in ("<", ">")), len(words))
        names = [word for word in words[:cut] if not word.startswith("-") and not word.isdigit()]
        if names[:1] == ["cd"]:
            directory = _path(names[-1], directory)
            continue
        sources, target = _operands(names, outputs)
        for source in sources:
            source_path = _path(source, directory)
            if source not in written:
                yield Copying(source_path, _path(target, directory))
        if not sources:
            written.update(outputs)


def _operands(names: list[str], outputs: list[str]) -> tuple[list[str], str]:
    """Return what one simple command copies, and where to."""
    if names and names[0] in _PRINTERS and outputs:
        return names[1:], outputs[0]
    for at, name in enumerate(names):
        if os.path.basename(name) in _COPIERS:  # it may follow git, sudo, xargs or do
            operands = names[at + 1 :]
            return (operands[:-1], operands[-1]) if len(operands) > 1 else (["$"], "$")
    return [], ""


def _simple_commands(command: str) -> Iterator[list[str]]:
    text = _HEREDOC.sub(r"\2", command).replace("\\\n", " ")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=f"{_SEPARATORS}<>")
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        tokens = list(lexer)
    except ValueError:  # a quote is left open, as by an apostrophe in a comment
        tokens = re.findall(r"[;&|()\n]|>+|[^\s;&|()>]+", text)
    words: list[str] = []
    for token in [*tokens, ";"]:
        if token.strip(_SEPARATORS):
            words.append(token)
        elif words:
            yield words
            words = []


def _path(word: str, directory: str) -> str:
    if _UNCERTAIN.search(word) or "\0" in word or not (directory or os.path.isabs(word)):
        return ""
    return os.path.normpath(os.path.join(directory, word))
