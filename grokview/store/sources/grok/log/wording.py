"""Plain words for names and records that nothing here has a sentence for."""

import re
from collections.abc import Iterator

from grokview.store.disk.values import Json

_WORD_BREAK = re.compile(r"[_\s]+|(?<=[a-z0-9])(?=[A-Z])")
_NOT_CONTENT = ("sessionUpdate", "_meta")
_ID_WORDS = ("id", "ids")
_DEEPEST = 20  # levels of a record that are read


def in_words(name: str) -> str:
    """Return "tool_use" or "ToolUse" as "tool use"."""
    return _WORD_BREAK.sub(" ", name).strip().lower()


def described(fields: Json) -> str:
    """Return what a record says, a line for each value. Ids are left out, unless they are all."""
    values = list(_values("", fields, depth=0))
    telling = [(name, value) for name, value in values if not _is_id(name)]
    shown = telling or values
    return "\n".join(_line(name, value, is_alone=len(shown) == 1) for name, value in shown)


def _values(name: str, value: object, depth: int) -> Iterator[tuple[str, object]]:
    """Yield each text, number and truth value, with the name of the field that it is in."""
    if depth > _DEEPEST:
        return
    if isinstance(value, dict):
        for inner_name, inner in value.items():
            if inner_name not in _NOT_CONTENT:
                yield from _values(in_words(inner_name), inner, depth + 1)
    elif isinstance(value, list):
        for member in value:
            yield from _values(name, member, depth + 1)
    elif value not in (None, ""):
        yield name, value


def _is_id(name: str) -> bool:
    _, _, last_word = name.rpartition(" ")
    return last_word in _ID_WORDS


def _line(name: str, value: object, is_alone: bool) -> str:
    if isinstance(value, str) and (is_alone or " " in value or name in ("message", "text")):
        return value  # it speaks for itself
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return f"{name.capitalize()}: {value}"
