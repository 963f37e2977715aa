"""Makes untrusted session text safe to show. All of it must pass through here."""

import re

# Not compiled until needed, since the quickest commands seldom need them.
_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])  # all but tab and newline
_FIRST_CONTROL_PICTURE = 0x2400  # Unicode has a picture of each control before the space
_FIRST_SURROGATE = 0xD800
# Bounded, so that an unterminated sequence cannot swallow the text after it.
ESCAPE_SEQUENCE = (
    r"\x1b\[[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)|\x1b[()][0-B]"
)


def _visible(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < ord(" "):
        return chr(_FIRST_CONTROL_PICTURE + code)
    if code >= _FIRST_SURROGATE:
        return "\ufffd"
    return f"‹U+{code:04X}›"


def safe(text: str) -> str:
    """Return the text with every control character, bidi ones included, visible and inert."""
    if text.isascii() and len(text.encode().translate(None, _ASCII_CONTROLS)) == len(text):
        return text  # the usual case, and this test is ten times faster than the pattern
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return re.sub(_CONTROL, _visible, text)


def safe_line(text: str, longest: int = 1000) -> str:
    """Return the start of the text as one safe line."""
    return safe(" ".join(text[:longest].split()))


def safe_path(path: str) -> str:
    """Return a path as one safe line, with its spaces as they are."""
    return safe(path.replace("\n", "␊").replace("\t", "␉"))


def safe_output(text: str) -> str:
    """Return a command's output made safe, without its colours and cursor moves."""
    if "\x1b" in text:
        text = re.sub(ESCAPE_SEQUENCE, "", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return safe(text)
