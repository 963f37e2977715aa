"""Guesses which command changed a file. A guess words a hint, and decides nothing."""

import os
import re
from collections.abc import Iterable

from grokview.store.model.evidence import Command

_WRITES_WHAT_IT_NAMES = re.compile(
    r"(?<![0-9])>(?!&|\s*/dev/null)|\b(?:sed|perl)\b.*\s-\w*i"
    r"|\b(?:tee|mv|cp|rm|touch|patch|truncate|chmod|ln)\b|\bgit\s+(?:checkout|restore|mv|rm)\b"
)
_WRITES_ANY_SOURCE = re.compile(
    r"fmt\b|(?<![\w=-])(?:format|--fix|black|isort|prettier|autopep8|pre-commit)(?![\w=-])"
    r"|\b(?:xargs|-exec)\s.*\b(?:sed|perl)\b.*\s-\w*i|\b(?:sed|perl)\b.*\s-\w*i.*\*"
    r"|\bgit\s+(?:apply|reset|merge|rebase|pull|cherry-pick|stash(?!\s+(?:list|show)))\b"
)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_LONGEST_READ = 2000  # characters of a command


def probable_command(commands: Iterable[Command], path: str, start: float, end: float) -> str:
    """Return the last command between two times that looks as if it wrote the file, or ""."""
    name = os.path.basename(path)
    by_name = ""
    by_habit = ""
    for command in commands:
        if not start <= command.time <= end:
            continue
        text = command.text[:_LONGEST_READ]
        if name in text and _names(text, name) and _WRITES_WHAT_IT_NAMES.search(text):
            by_name = command.text
        elif _WRITES_ANY_SOURCE.search(_QUOTED.sub("", text)):
            by_habit = command.text
    return by_name or by_habit


def _names(text: str, name: str) -> bool:
    return re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", text) is not None
