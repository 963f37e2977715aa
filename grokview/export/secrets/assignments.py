"""Secrets that are known by the name that they are given, in settings and in code."""

import re
from collections.abc import Iterator

from grokview.export.secrets.found import Found
from grokview.export.secrets.names import (
    ENDING,
    VARIANT,
    has_digit,
    is_secret,
    may_hold_a_secret,
    names_a_secret,
)

_NAME_END = re.compile(rf"(?P<ending>{ENDING}){VARIANT}(?![\w-])", re.IGNORECASE)
_NAME_AT_END = re.compile(r"[\w-]*$")
_LONGEST_NAME = 60

# Each of these follows a name. They are tried in turn.
_TYPE = r"[ \t]*:[ \t]*(?:\w{3,9}(?=[ \t]*=)|[a-z&][a-z\[\]|&'. ]{2,30}?(?=[ ]=[ ]))"
_SIGN = (
    rf"""(?P<sign>(?:\\?["'`]|\*\*)?\]?(?:{_TYPE})?"""
    r"[ \t]*(?::=|=>|=(?!=)|:(?!:)(?:\*\*(?=[ ]))?)[ \t]*)"
)
_QUOTED = (
    r"""(?:(?:Secret\w{0,9}|String::from)\()?[bfru]?(?P<quote>"{3}|'{3}|\\?["'`])"""
    r"(?![ ,)])(?P<value>(?:\\.|[^\n\\]){0,4000}?)(?=(?P=quote)(?!\w))"
)
_WORD = r"""(?P<value>[^\s"'`]{1,4000})"""
_NEXT_LINE = r"\r?\n[ \t+-]*(?:\d+[→:\t][ \t]*)?"  # it may be numbered, or part of a diff
_LITERALS = [
    _SIGN + _QUOTED,
    rf"""{_SIGN}["'](?=\w){_WORD}(?=\r?$)""",  # it was cut off, as an edit's line is
    rf"""["']?[\])]? (?:\|\||\?\?|or) {_QUOTED}""",  # env.PASSWORD || "…"
    rf"""["']?,?(?:{_NEXT_LINE}|[ ])["']?value["']?[:=][ ]?["']?{_WORD}(?<![,}}])""",
    rf":[ ][|>]-?{_NEXT_LINE}{_WORD}(?=\r?$)",  # a block of YAML
    r">(?P<value>[^<\n]{1,4000})(?=</[\w:-]*" + ENDING + ">)",
]
_LITERAL_PATTERNS = [re.compile(pattern, re.IGNORECASE | re.MULTILINE) for pattern in _LITERALS]
_BARE = re.compile(_SIGN + r"""(?P<value>[^\s"'`]{1,4000}(?:'\w[^\s"'`]{0,99})?)""", re.IGNORECASE)
# What may come before a name, and what then follows it.
_AFTER_A_LEAD = [
    (
        re.compile(r"""(?:env|Env|ENV\.fetch|environ\.get|define|setdefault|Property)\(["']$"""),
        re.compile(rf"""["'], ?(?:default=)?{_QUOTED}"""),
    ),
    (re.compile(r"(?:\bENV|\bsetenv|\bset -g?x|configure set) $"), re.compile(rf" [\"']?{_WORD}")),
]

_ATTRIBUTE = r"[A-Za-z_$][A-Za-z_]*(?:(?:\.|->|::|\?\.)[A-Za-z_]\w*)"
# An attribute, a call or an index: `self.key`, `read_key(path)`, `keys[0]`.
_EXPRESSION = re.compile(rf"{_ATTRIBUTE}+!?|(?:{_ATTRIBUTE}*)?[(\[{{][\w.,:=()\[\]-]*")
_TYPE_NAME = re.compile(r"[A-Z_]+|\w*(Str|String|Bytes|Type|Field|Hash|Input|Ref|Error|Option)")
_LINE_END = re.compile(r"[ \t]*(?:#.*)?\r?$", re.MULTILINE)
_NEXT_SETTING = re.compile(r"[&;][\w ]+=|\\n")  # of a URL, a connection string or escaped text
_INI_SECTION = re.compile(r"^(?:\d+→)?\[[\w .:-]+\]\r?$", re.MULTILINE)
_LONGEST_SECTION = 600  # in characters
_PHRASE = re.compile(r"[a-z]{4,}(?: [a-z]{4,}){2,7}(?=\r?$)", re.MULTILINE)


def assigned_secrets(text: str) -> Iterator[Found]:
    for end in _NAME_END.finditer(text):
        ahead = text[max(0, end.start() - _LONGEST_NAME) : end.end("ending")]
        name = _NAME_AT_END.findall(ahead)[0]
        if not may_hold_a_secret(name):
            continue
        start, value = _value_after(end, name, ahead.removesuffix(name))
        if value and is_secret(name, value):
            name_start = end.end("ending") - len(name)
            lead = text[name_start:start].rpartition("\n")[2]
            whole_name = text[name_start : end.end()].lstrip("-")
            yield Found(f"value of {whole_name}", (value,), lead)


def _value_after(end: re.Match[str], name: str, before: str) -> tuple[int, str]:
    """Return where the name's value begins, and the value; "" if it is given none."""
    followers = [follower for lead, follower in _AFTER_A_LEAD if lead.search(before)]
    for pattern in followers + _LITERAL_PATTERNS:
        if match := pattern.match(end.string, end.end()):
            return match.start("value"), match["value"]
    if match := _BARE.match(end.string, end.end()):
        return match.start("value"), _bare_value(match, name, before)
    return 0, ""


def _bare_value(match: re.Match[str], name: str, before: str) -> str:
    """Return a value that has no quotes, or "" if it is more likely to be code."""
    text = match.string
    sign = match["sign"]
    if name == "PASS" and ":" in sign:  # a test's result
        return ""
    whole = _NEXT_SETTING.split(match["value"])[0] if sign == "=" else match["value"]
    value = whole.rstrip(",;)]}:")
    has_closer = value != whole
    ends_line = not has_closer and _LINE_END.match(text, match.end()) is not None
    is_tight = sign.rstrip() in ("=", ":", ":**", "**:")  # programs have a space on each side
    is_setting = ends_line and (is_tight or _is_in_ini(match))
    if is_setting and has_digit(value) and not value.endswith(("(", "[", "{")):
        return value
    if _EXPRESSION.fullmatch(value):
        return ""
    is_in_a_list = before.endswith((";", "&", "?")) or match["value"].startswith(f"{value}&")
    if sign == "=" and (name.isupper() or name.startswith("--") or is_in_a_list):
        return value  # as in .env, on a command line or in a URL
    if names_a_secret(value) and not (is_setting and sign != "=" and value.islower()):
        return ""
    phrase = _PHRASE.match(text, match.start("value"))
    if phrase and name.islower() and not before.rpartition("\n")[2].strip():
        return phrase[0]
    if not value.isidentifier():
        is_code = re.search(r"^[!&*]|[(\[<]", value)
        return value if (has_digit(value) or ends_line) and not is_code else ""
    if has_digit(value):
        is_a_variable = has_closer and sign != "=" and re.fullmatch(r"\D+\d{1,2}", value)
        return "" if is_a_variable else value
    # A lone word is a value in a file of settings, and a variable or a type in a program.
    is_an_argument = sign == "=" and "_" in value
    return value if is_setting and not is_an_argument and not _TYPE_NAME.fullmatch(value) else ""


def _is_in_ini(match: re.Match[str]) -> bool:
    start = max(0, match.start() - _LONGEST_SECTION)
    return _INI_SECTION.search(match.string, start, match.start()) is not None
