"""Keys as people write them, turned into the spelling of the table of actions."""

import re

from textual.keys import format_key

_MODIFIERS = {
    "ctrl": ("ctrl", "control", "c"),
    "alt": ("alt", "option", "opt", "meta", "m", "a"),
    "shift": ("shift", "s"),
    "super": ("super", "cmd", "command"),
}
_NAMED_KEYS = {
    "enter": ("return", "cr"),
    "esc": ("escape",),
    "space": ("spacebar",),
    "tab": (),
    "backspace": ("bs",),
    "delete": ("del",),
    "insert": ("ins",),
    "home": (),
    "end": (),
    "pageup": ("pgup",),
    "pagedown": ("pgdn", "pgdown"),
    "up": ("↑", "arrowup", "uparrow"),
    "down": ("↓", "arrowdown", "downarrow"),
    "left": ("←", "arrowleft", "leftarrow"),
    "right": ("→", "arrowright", "rightarrow"),
    **{f"f{number}": () for number in range(1, 25)},
}
_SENT_AS = {"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+h": "backspace", "ctrl+[": "esc"}


class UnknownKeyError(ValueError):
    """Its text says what is wrong with a key."""


def keys_in(text: str) -> list[str]:
    """Return the keys that a text names, with spaces or commas between them."""
    if len(text) == 1:
        return [_key(text)]
    if whole := _named_key(text):  # such as "Page Down"
        return [whole]
    joined = re.sub(r"(?<=\w\w) \+ (?=\S)", "+", text)  # such as "Ctrl + F"
    return [_key(word) for word in re.sub(r"(?<=[^\s+]),(?=.)", " ", joined).split()]


def _key(text: str) -> str:
    written = text[1:-1] if re.fullmatch(r"<.+>", text) else text  # as in vim and lazygit
    modifiers = set()
    while match := re.fullmatch(r"(\w+)[+-](.+)", written):
        modifier = _spelled(match[1].lower(), _MODIFIERS)
        if not modifier:
            break
        modifiers.add(modifier)
        written = match[2]
    base = _named_key(written) or _character(written)
    if not base:
        raise UnknownKeyError(f'"{text}" is not a key (write "B", "?", "ctrl+f", "f2" or "space")')
    if modifiers == {"shift"} and len(base) == 1:
        if base.upper() == base.lower():
            raise UnknownKeyError(f'"{text}" depends on the keyboard (write what it types)')
        return base.upper()
    key = "+".join([*sorted(modifiers), base.lower()]) if modifiers else base
    if key in _SENT_AS:
        raise UnknownKeyError(f'a terminal sends "{text}" as {_SENT_AS[key]}')
    return key


def _named_key(text: str) -> str:
    if text == " ":
        return "space"
    return _spelled(re.sub(r"[ _-]", "", text.lower()), _NAMED_KEYS)


def _character(text: str) -> str:
    """Return the one character that a text is, or that it names, as "question_mark" does."""
    character = text if len(text) == 1 else format_key(text.lower())
    is_named = len(text) > 1
    if len(character) != 1 or not character.isprintable() or (is_named and not character.isascii()):
        return ""
    return character


def _spelled(word: str, spellings: dict[str, tuple[str, ...]]) -> str:
    for name, others in spellings.items():
        if word == name or word in others:
            return name
    return ""
