"""Secrets that are known by where they stand: in an assignment, a URL, a header or a command."""

import re
from collections.abc import Iterator

from grokview.export.secrets.found import Found

# The end of a name, then what assigns to it, then the value.
_ASSIGNMENT = re.compile(
    r"""(?P<ending>pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|auth)
    (?P<sign>\\?["'`]?\]?(?:[ \t]*:[ \t]*\w{3,9}(?=[ \t]*=))?[ \t]*(?::=|=>|=(?!=)|:(?!:))[ \t]*)
    (?:(?P<quote>b?\\?["'`])(?P<quoted>[^\n]{0,4000}?)(?=\\?["'`](?!\w))
    |(?P<bare>[^\s"'`]{1,4000}))""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME_AT_END = re.compile(r"[\w-]*$")
_LONGEST_NAME = 60

# Names are matched in lower case, with `_` between their words.
_PASSWORD_NAME = re.compile(r"(pass(word|wd|phrase)|(^|_)(pass|pwd))$")
_SECRET_NAME = re.compile(
    r"(secret|token|_auth|(api|secret|access|private|signing|encryption|master|account|auth|app"
    r"|license|service|subscription)_?key(_base)?)$"
)
_HARMLESS_KEY = re.compile(r"(cache|public|primary|foreign|sort|partition|idempotency|gpg)_key$")
_HARMLESS_TOKEN = re.compile(r"(page|next|continuation|cancel\w*|[beo]os|pad|unk|sep|mask)_token$")

_PLACEHOLDER = re.compile(
    r"""\$[{(]|\$[A-Za-z_]+$|\$[A-Z][A-Z_\d]*$|\$\d$|\{.*\}|\{\{|%[s(]|<.*>|<\w+$|~?\.{0,2}/\w+/
    |\#[0-9a-f]{6}$|(\d+\.){3}|\[a-z|[*x.…•_:-]+$|\[?redacted|(your|my)[_-]\D*$|https?://
    |(none|null|nil|undefined|true|false|yes|no|required|optional|str|string|bytes|int|bool
    |boolean|number|text|any|await|new|self|this)$""",
    re.VERBOSE | re.IGNORECASE,
)
# A variable that is named for a secret, such as `new_password` or "OPENAI_API_KEY".
_NAME_OF_A_SECRET = re.compile(
    r"([a-z_.-]+[_.-]|[A-Z_]+_|[a-z]+(?=[A-Z]))?(?i:pass(word|wd)|pwd|secret|token|(api)?key)s?\d?"
)
_ATTRIBUTE = r"[A-Za-z_$][A-Za-z_]*(?:(?:\.|->|::|\?\.)[A-Za-z_]\w*)"
# An attribute, a call or an index: `self.key`, `read_key(path)`, `keys[0]`.
_EXPRESSION = re.compile(rf"{_ATTRIBUTE}+!?|(?:{_ATTRIBUTE}*)?[(\[{{][\w.,:=()\[\]-]*")
_LINE_END = re.compile(r"[ \t]*(?:#.*)?\r?$", re.MULTILINE)
_SHORTEST_PASSWORD = 3
_SHORTEST_SECRET = 6
_SHORTEST_RANDOM_TEXT = 16

_PLACES = {
    "password in a URL": r"(?P<lead>://[^\s/:@\"']{0,200}:)(?P<value>[^\s/\"'`]{1,300})@[\w\[]",
    "authorization header": (
        r"(?P<lead>(?:Bearer|bearer|Basic|: [Tt]oken) )"
        r"(?P<value>(?=[\w.~+/-]*[\d=])[\w.~+/=-]{12,})"
    ),
    "password in a command": (
        r"(?P<lead>(?:curl [^\n]{0,300}?(?:-u|--user) [\"']?[\w.@-]+:|mysql\w* [^\n]{0,300}? -p"
        r"|sshpass -p ?|--password |--token |--api-key )[\"']?)"
        r"(?P<value>(?![A-Z_]+\b)[^\s\"'`-][^\s\"'`]{2,})"
    ),
    "password in a sentence": (
        r"(?P<lead>[Pp]assword is:? [\"'`]?)(?P<value>(?=[^\s\"'`]*\d)[^\s\"'`]{3,}[^\s\"'`.,])"
    ),
    "password in SQL": r"(?P<lead>(?:PASSWORD|IDENTIFIED BY) ')(?P<value>[^'\n]{3,200})'",
}
_PLACE_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _PLACES.items()}


def placed_secrets(text: str) -> Iterator[Found]:
    for kind, pattern in _PLACE_PATTERNS.items():
        for match in pattern.finditer(text):
            if not _PLACEHOLDER.match(match["value"]):
                yield Found(kind, (match["value"],), match["lead"])


def assigned_secrets(text: str) -> Iterator[Found]:
    position = 0
    while match := _ASSIGNMENT.search(text, position):
        position = match.end("sign")  # a harmless value may hold another assignment
        ahead = text[max(0, match.start() - _LONGEST_NAME) : match.end("ending")]
        name = _NAME_AT_END.findall(ahead)[0]
        value = _bare_value(match, name) if match["bare"] else match["quoted"]
        if value and _is_secret(name, value):
            lead = f"{name}{match['sign']}{match['quote'] or ''}"
            yield Found(f"value of {name.lstrip('-')}", (value,), lead)


def _bare_value(match: re.Match[str], name: str) -> str:
    """Return a value that has no quotes, or "" if it is more likely to be code."""
    value = match["bare"]
    if match["sign"] == "=":  # the next setting of a URL, a connection string or escaped text
        value = re.split(r"[&;][\w ]+=|\\n", value)[0]
    ends_line = _LINE_END.match(match.string, match.end()) is not None
    has_closer = value.endswith((",", ";", ")", "]", "}", ":"))
    value = value.rstrip(",;)]}:")
    if _EXPRESSION.fullmatch(value):
        return ""
    if match["sign"] == "=" and (name.isupper() or name.startswith("--")):
        return value  # as in .env, or on a command line
    has_digit = any(map(str.isdigit, value))
    if not value.isidentifier():
        is_code = re.search(r"^[!&*]|[(\[<]", value)
        return value if (has_digit or ends_line) and not is_code else ""
    if has_digit:
        return "" if has_closer and match["sign"] != "=" else value
    # A lone word is a value in a file of settings, and a variable or a type in a program.
    is_setting = match["sign"].rstrip() in ("=", ":") and ends_line and not has_closer
    return value if is_setting and value.islower() and "_" not in value else ""


def _is_secret(name: str, value: str) -> bool:
    if _PLACEHOLDER.match(value):
        return False
    is_exported = name.isupper() and value.isalpha()  # PASSWORD=secret is no variable's name
    if _NAME_OF_A_SECRET.fullmatch(value) and not is_exported:
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
    if _PASSWORD_NAME.search(words):
        is_a_message = " " in value and "password" in value.lower()
        return len(value) >= _SHORTEST_PASSWORD and not is_a_message
    if " " in value or len(value) < _SHORTEST_SECRET or _HARMLESS_TOKEN.search(words):
        return False
    has_digit = any(map(str.isdigit, value))
    is_long = len(value) >= _SHORTEST_RANDOM_TEXT
    if _SECRET_NAME.search(words):
        return name.isupper() or has_digit or is_long or not words.endswith(("token", "auth"))
    is_other_key = name.isupper() and words.endswith("_key") and not _HARMLESS_KEY.search(words)
    return is_other_key and has_digit and is_long
