"""Session text is untrusted. All of it passes through here on its way to a person."""

import re

# Not compiled until needed, since the quickest commands seldom need them.
_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])
# Bounded, so that an unterminated sequence cannot swallow the text after it.
ESCAPE_SEQUENCE = (
    r"\x1b\[[0-?]{0,64}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)|\x1b[()][0-B]"
)


def _visible(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)  # Unicode has a picture of each of these
    return "\ufffd" if code >= 0xD800 else f"‹U+{code:04X}›"


def safe(text: str) -> str:
    """The text with every control character, bidi controls included, made visible and inert."""
    if text.isascii() and len(text.encode().translate(None, _ASCII_CONTROLS)) == len(text):
        return text  # the usual case, told ten times sooner
    return re.sub(_CONTROL, _visible, text.replace("\r\n", "\n") if "\r" in text else text)


def safe_line(text: str, longest: int = 1000) -> str:
    return safe(" ".join(text[:longest].split()))


def safe_output(text: str) -> str:
    """A command's output, less its colours and cursor moves, which would only be noise."""
    if "\x1b" in text:
        text = re.sub(ESCAPE_SEQUENCE, "", text)
    return safe(text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text)
