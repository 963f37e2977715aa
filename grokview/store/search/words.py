"""Prepares text for SQLite's tokeniser, which sees no word without a space or sign around it."""

import re
from functools import cache, lru_cache

# A hump is a capital that starts a later part of a name: the H of parseHtml, the P of HTMLParser.
# It is looked for in the text's shape, since one fixed letter is found far faster than a class.
_FROM_HUMP = re.compile(rb"A(?<=[Aa0]A)(?:(?<!AA)|(?=a))[Aa0]*")
_PART = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+|[^\W_]")
_LONGEST_NAME = 64
_NAMES_REMEMBERED = 1 << 14

# Scripts that put nothing between words. Tibetan is not among them: it ends each syllable with a
# dot, at which SQLite splits.
_UNSPACED = (
    "\u0e00-\u0eff"  # Thai and Lao
    "\u1000-\u109f\ua9e0-\ua9ff\uaa60-\uaa7f"  # Myanmar
    "\u1780-\u17ff"  # Khmer
    "\u1950-\u19df\u1a20-\u1aaf\uaa80-\uaadf"  # the Tai scripts
    "\u1a00-\u1a1f\u1b00-\u1b7f\ua980-\ua9df"  # Buginese, Balinese and Javanese
    "\u3005\u3040-\u30ff\uff66-\uff9f"  # Kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\ua000-\ua48c"  # Yi
    "\uac00-\ud7af"  # Hangul
)
_SOUTH_ASIAN_BLOCKS = (range(0x0900, 0x1D00), range(0xA800, 0xAC00))  # and South-East Asian

# A combining mark belongs to its word, since a vowel or a tone tells one word from another.
# The marks that only choose a shape, as after an emoji, do not.
_SHAPE_SELECTORS = "".join(chr(code) for code in range(0xFE00, 0xFE10))
TOKENISER = (
    f"unicode61 remove_diacritics 2 categories 'L* N* Co Mn Mc' separators '{_SHAPE_SELECTORS}'"
)


@cache
def vowel_and_tone_marks() -> str:
    """Return the combining marks of the scripts of South and South-East Asia."""
    from unicodedata import category

    characters = (chr(code) for block in _SOUTH_ASIAN_BLOCKS for code in block)
    return "".join(char for char in characters if category(char).startswith("M"))


@cache
def _unspaced_run() -> re.Pattern[str]:
    """Return what matches text without spaces. It is compiled late, as most queries have none."""
    return re.compile(f"[{_UNSPACED}]+")


@cache
def _letter_with_marks() -> re.Pattern[str]:
    return re.compile(f".[{vowel_and_tone_marks()}]*")


def spaced(text: str) -> str:
    """Make each letter of an unspaced script a word, so that any run can be found as a phrase."""
    if text.isascii():
        return text
    return _unspaced_run().sub(_spaced_run, text)


def _spaced_run(run: re.Match[str]) -> str:
    letters = _letter_with_marks().findall(run.group())
    return f" {' '.join(letters)} "


def name_parts(name: str) -> list[str]:
    return _PART.findall(name)


@cache
def _shapes() -> bytes:
    """Return the table that turns text into its shape: `parse_v2Html` into `aaaaa a0Aaaa`."""
    return bytes(ord(_shape_of(bytes([code]))) for code in range(256))


def _shape_of(char: bytes) -> str:
    if char.isalpha():
        return "A" if char.isupper() else "a"
    return "0" if char.isdigit() else " "


def indexed_form(text: str) -> str:
    """Return the text, followed by the parts of each camelCase name in it."""
    names: dict[str, None] = {}  # a set that keeps its order
    shape = text.encode("ascii", "replace").translate(_shapes())
    for hump in _FROM_HUMP.finditer(shape):
        start = shape.rfind(b" ", 0, hump.start()) + 1
        end = hump.end()
        if end - start <= _LONGEST_NAME:
            names[text[start:end]] = None
    return " ".join([spaced(text), *map(_parted, names)])


@lru_cache(_NAMES_REMEMBERED)
def _parted(name: str) -> str:
    return " ".join(name_parts(name))
