"""Reads the paths that a shell command names. That is a guess, so it may only hold a file back."""

import os
import shlex
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_READ = 4000  # characters of a command
_SEPARATORS = frozenset(";&()\n")
_WRAPPERS = ("sudo", "time", "nice", "command", "then", "do")


class Pipeline(NamedTuple):
    program: str  # the first one
    paths: tuple[str, ...]  # each of its arguments, taken for a path


def pipelines(command: str, directory: str) -> Iterator[Pipeline]:
    text = command[:_LONGEST_READ].encode(errors="replace").decode()  # no path has half a pair
    for words in _split(text.replace("\0", "")):
        program, *arguments = words
        paths = tuple(_as_path(word, directory) for word in arguments if _may_be_path(word))
        if program == "cd" and paths:
            directory = paths[0]
        else:
            yield Pipeline(os.path.basename(program), paths)


def _split(command: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    words: list[str] = []
    try:
        for word in lexer:
            if word == "||" or (word and _SEPARATORS.issuperset(word)):
                if words:
                    yield words
                words = []
            elif words or word not in _WRAPPERS:
                words.append(word)
    except ValueError:
        pass  # a quote is left open, as in a here-document
    if words:
        yield words


def _may_be_path(word: str) -> bool:
    return bool(word.strip("<>|&")) and not word.startswith("-")


def _as_path(word: str, directory: str) -> str:
    if word.startswith("~/"):
        word = os.path.expanduser(word)
    return os.path.normpath(os.path.join(directory, word))
