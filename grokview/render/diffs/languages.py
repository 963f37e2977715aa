"""A file's language, told from its name, and what spans several lines in that language."""

import re
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

# Names that several lexers claim, or that none does.
_CHOSEN = {
    "*.h": "c",
    "*.hh": "cpp",
    "*.m": "objective-c",
    "*.pl": "perl",
    "*.r": "splus",
    "*.R": "splus",
    "*.s": "gas",
    "*.S": "gas",
    "*.sql": "sql",
    "*.html": "html",
    "*.xml": "xml",
    "*.svg": "xml",
    "*.svelte": "html",
    "*.mts": "typescript",
    "*.cts": "typescript",
    "*.jsonc": "json",
    "*.ipynb": "json",
    "*.mdx": "markdown",
    "*.tcss": "css",
    "*.txt": "",
    "*.inc": "",
    ".env": "bash",
    "Cargo.lock": "toml",
    "uv.lock": "toml",
    "Containerfile": "docker",
}


class Enclosure(NamedTuple):
    """A string, comment or block that may run over several lines."""

    opener: str  # a pattern
    closer: str  # plain text
    has_escapes: bool = False

    def pattern(self) -> str:
        """Return what matches it, with its opener as a group. An unclosed one runs to the end."""
        inside = r"(?:\\.|.)*?" if self.has_escapes else ".*?"
        return rf"({self.opener}){inside}(?:{re.escape(self.closer)}|\Z)"


class Grammar(NamedTuple):
    """Just enough of a language to find its enclosures, which is far quicker than lexing it."""

    enclosures: tuple[Enclosure, ...] = ()
    skipped: tuple[str, ...] = ()  # patterns of what lies within a line, and opens nothing


_DOUBLE_QUOTED = r'"(?:\\.|[^"\\\n])*+"?'
_SINGLE_QUOTED = r"'(?:\\.|[^'\\\n])*+'?"
_CHARACTER = r"'\\?[^\n]'"
_HASH_COMMENT = r"#[^\n]*"
_SLASH_COMMENT = r"//[^\n]*"
_BLOCK_COMMENT = Enclosure(r"/\*", "*/")
_TRIPLE_DOUBLE = Enclosure('"""', '"""', has_escapes=True)
_TRIPLE_SINGLE = Enclosure("'''", "'''", has_escapes=True)
_LONG_STRING = Enclosure('"', '"', has_escapes=True)
_MARKUP_COMMENT = Enclosure("<!--", "-->")
_TAG = Enclosure(r"<[\w:-]+(?=\s)", ">")
_LIKE_C = (_SLASH_COMMENT, _DOUBLE_QUOTED, _SINGLE_QUOTED)
_LIKE_PYTHON = (_HASH_COMMENT, _DOUBLE_QUOTED, _SINGLE_QUOTED)
_LEADS = tuple("=(,:[{")  # a string may begin after one of these
_GRAMMARS = {
    "python cython toml elixir julia graphql": Grammar(
        (_TRIPLE_DOUBLE, _TRIPLE_SINGLE), _LIKE_PYTHON
    ),
    "javascript typescript jsx tsx": Grammar(
        (_BLOCK_COMMENT, Enclosure("`", "`", has_escapes=True)), _LIKE_C
    ),
    "go": Grammar((_BLOCK_COMMENT, Enclosure("`", "`")), _LIKE_C),
    "c cpp objective-c php protobuf terraform solidity": Grammar((_BLOCK_COMMENT,), _LIKE_C),
    "java kotlin scala swift csharp dart groovy": Grammar(
        (_BLOCK_COMMENT, _TRIPLE_DOUBLE), _LIKE_C
    ),
    "rust": Grammar(
        (_BLOCK_COMMENT, Enclosure('r#"', '"#'), _LONG_STRING), (_SLASH_COMMENT, _CHARACTER)
    ),
    "css scss less": Grammar((_BLOCK_COMMENT, Enclosure(r"\{(?=[^{}]*+\})", "}"))),
    "sql": Grammar((_BLOCK_COMMENT,), (r"--[^\n]*", _SINGLE_QUOTED)),
    "lua": Grammar((Enclosure(r"(?:--)?\[\[", "]]"),), (r"--[^\n]*", _DOUBLE_QUOTED)),
    "haskell": Grammar((Enclosure(r"\{-", "-}"),), (r"--[^\n]*", _DOUBLE_QUOTED)),
    "ruby": Grammar((Enclosure(r"^=begin\s", "\n=end"),)),
    "bash": Grammar(
        (Enclosure(r"<<-? ?['\"]?EOF['\"]?\n", "EOF\n"), _LONG_STRING, Enclosure("'", "'")),
        (r"(?<!\S)#[^\n]*", r"\\."),
    ),
    "html vue": Grammar(
        (
            _MARKUP_COMMENT,
            Enclosure(r"<script\b[^<>]*>", "</script>"),
            Enclosure(r"<style\b[^<>]*>", "</style>"),
            _TAG,
        )
    ),
    "xml": Grammar((_MARKUP_COMMENT, Enclosure(r"<!\[CDATA\[", "]]>"), _TAG)),
    "markdown": Grammar((Enclosure(r"^```[^\n`]*\n", "```\n"),)),
}


def language_of(path: str) -> str:
    """Return the name of the file's lexer, or "" if its name tells of none."""
    file = PurePosixPath(path)
    languages = _languages_by_pattern()
    for pattern in (file.name, f"*{file.suffix}", f"*{file.suffix.lower()}", file.stem):
        if pattern in languages:
            return languages[pattern]
    return ""


@cache
def _languages_by_pattern() -> dict[str, str]:
    from pygments.lexers import get_all_lexers

    # Pygments' own search compiles every pattern and looks for plugins, which takes several frames.
    languages: dict[str, str] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns:
            languages.setdefault(pattern, aliases[0] if aliases else "")
    return languages | _CHOSEN


def grammar_of(language: str) -> Grammar:
    for names, grammar in _GRAMMARS.items():
        if language in names.split():
            return grammar
    return Grammar()


def probable_opener(part: str, grammar: Grammar) -> str:
    """Return the opener of the docstring or comment that part of a file seems to begin in."""
    if _TRIPLE_DOUBLE in grammar.enclosures:
        before, quotes, after = part.partition('"""')
        ends_line = not after.partition("\n")[0].strip()
        is_expected = before.rstrip().removesuffix("r").removesuffix("f").rstrip().endswith(_LEADS)
        if quotes and ends_line and not is_expected:
            return '"""\n'
    if _BLOCK_COMMENT in grammar.enclosures and re.match(r"[ \t]+\*[ /\r\n]", part):
        return "/*\n"
    return ""
