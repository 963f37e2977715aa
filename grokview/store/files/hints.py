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
_NAME = re.compile(r"[\w.-]+")
_LONGEST_READ = 2000  # characters of a command


class Hints:
    """Each command is read once, since there may be thousands of files to ask about."""

    def __init__(self, commands: Iterable[Command]) -> None:
        self._by_name: dict[str, list[Command]] = {}
        self._writing_anything: list[Command] = []
        self.add(commands)

    def add(self, commands: Iterable[Command]) -> None:
        """Take in commands that ran after those that are known."""
        for command in commands:
            text = command.text[:_LONGEST_READ]
            if _WRITES_WHAT_IT_NAMES.search(text):
                for name in set(_NAME.findall(text)):
                    self._by_name.setdefault(name, []).append(command)
            if _WRITES_ANY_SOURCE.search(_QUOTED.sub("", text)):
                self._writing_anything.append(command)

    def probable_command(self, path: str, start: float, end: float) -> str:
        """Return the last command between two times that looks as if it wrote a file, or ""."""
        naming_it = self._by_name.get(os.path.basename(path), [])
        for commands in (naming_it, self._writing_anything):
            for command in reversed(commands):
                if start <= command.time <= end:
                    return command.text
        return ""
