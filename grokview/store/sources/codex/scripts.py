"""What the JavaScript of an `exec` call asks for, as far as its literals tell."""

import re
from typing import NamedTuple

from grokview.store.disk.values import Json

_STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|`[^`\\]*(?:\\.[^`\\]*)*`"""
_TOKEN = re.compile(
    rf"(?s)//[^\n]*|\btools\.(?P<tool>\w+)"
    rf"""|(?:["']?\b(?P<key>cmd|command|path|step|status)["']?\s*:\s*)?(?P<string>{_STRING})"""
)
_ESCAPE = re.compile(r"(?s)\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Script(NamedTuple):
    tools: list[str]  # a name for each place that calls one
    literals: list[tuple[str, str]]  # each string, after the key that it is the value of, if any

    def values(self, *keys: str) -> list[str]:
        return [text for key, text in self.literals if key in keys]

    def patches(self) -> list[str]:
        return [text for text in self.values("") if text.lstrip().startswith("*** Begin Patch")]

    def plan(self) -> list[Json] | None:
        """Return the steps that it gives to `update_plan`; None unless they are written out."""
        steps = self.values("step")
        statuses = self.values("status")
        if self.tools.count("update_plan") != 1 or not steps or len(steps) != len(statuses):
            return None
        pairs = zip(steps, statuses, strict=True)
        return [{"step": step, "status": status} for step, status in pairs]


def read_script(source: str) -> Script:
    script = Script([], [])
    for token in _TOKEN.finditer(source):
        if token["tool"]:
            script.tools.append(token["tool"])
        elif token["string"]:
            script.literals.append((token["key"] or "", _unquoted(token["string"])))
    return script


def _unquoted(literal: str) -> str:
    text = _ESCAPE.sub(_unescaped, literal[1:-1])
    # JavaScript writes a character beyond 16 bits as two escapes.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2]:
        return chr(int(digits, 16))
    return _ESCAPED.get(escape[3], escape[3])
