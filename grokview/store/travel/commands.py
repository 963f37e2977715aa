"""Commands that grok ran, and whether one is likely to have written a given file."""

import os
import re
from typing import NamedTuple

_WRITES_WHAT_IT_NAMES = re.compile(
    r"(?<![0-9])>(?!&)|\b(?:sed|perl)\b.*\s-\w*i|\b(?:tee|mv|cp|rm|touch|patch|truncate|chmod|ln)\b"
    r"|\bgit\s+(?:checkout|restore|mv|rm)\b|\bwrite"
)
_WRITES_ANY_SOURCE = re.compile(
    r"fmt\b|\b(?:format|fix|black|isort|prettier|autopep8|pre-commit)\b"
    r"|\bgit\s+(?:apply|stash|reset|merge|rebase|pull|cherry-pick)\b"
)


class Command(NamedTuple):
    text: str
    time: float
    abandoned: bool

    def likely_wrote(self, path: str) -> bool:
        """A wrong no only turns a clean file into a conflict, so this says yes sparingly."""
        named = re.search(rf"(?<![\w.-]){re.escape(os.path.basename(path))}(?![\w.-])", self.text)
        return bool(
            (named and _WRITES_WHAT_IT_NAMES.search(self.text))
            or _WRITES_ANY_SOURCE.search(self.text)
        )
