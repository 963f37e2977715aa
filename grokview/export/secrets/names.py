"""Which names tell of a secret, and which values only stand in for one."""

import re

# How such a name can end. It is a quick first sieve, for patterns that ignore case.
ENDING = r"(?:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key(?:_base)?|auth)"
# What may follow that, as in PASSWORD2 or API_KEY_PROD.
VARIANT = r"(?:_?\d{1,2}|[_-](?:prod(?:uction)?|dev|staging|test|live|local|old|new|b(?:ase)?64))?"

# Names are matched in lower case, with `_` between their words.
_PASSWORD_NAME = re.compile(
    r"(pass(word|wd|phrase|code)|(^|_|db|pg|sql|smtp|admin|root|store|require)(pass|pwd)|_pw)$"
)
_SECRET_NAME = re.compile(
    r"(secret|token|_auth|(api|secret|access|private|signing|encryption|master|account|auth|app"
    r"|license|service|subscription)_?key(_base)?)$"
)
_HARMLESS_KEY = re.compile(r"(cache|public|primary|foreign|sort|partition|idempotency|gpg)_key$")
_HARMLESS_TOKEN = re.compile(r"(page|next|continuation|cancel\w*|[beo]os|pad|unk|sep|mask)_token$")

_PLACEHOLDER = re.compile(
    r"""\$[{(]|\$[a-z_]*\d?$|(?-i:\$[A-Z][A-Z_\d]*$)|\{[a-z_.]*\}|\{.*\}$|\{\{|%[s(]|<.*>|<\w+$
    |~?\.{0,2}/\w+/|\#[0-9a-f]{6}$|(\d+\.){3}|[~^>=]*\d+\.\d+\.[\dx]+(-[\w.]+)?$
    |\[a-z|[*x.…•_:-]+$|\[?redacted|your[_-]\D*$|https?://
    |(none|null|nil|undefined|true|false|yes|no|required|optional|str|string|bytes|int|bool
    |boolean|number|text|any|await|new|self|this)$""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME_OF_A_SECRET = re.compile(
    r"([a-z_.-]+[_.-]|[A-Z_]+_|[A-Za-z]+(?=[A-Z]))?(?i:pass(word|wd)|pwd|secret|token|(api)?key)s?\d?"
)
_SHORTEST_PASSWORD = 3
_SHORTEST_SECRET = 6
_SHORTEST_RANDOM_TEXT = 16


def is_placeholder(value: str) -> bool:
    return _PLACEHOLDER.match(value) is not None


def names_a_secret(value: str) -> bool:
    """Whether it reads like a variable that holds one, such as `new_password`."""
    return _NAME_OF_A_SECRET.fullmatch(value) is not None


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def may_hold_a_secret(name: str) -> bool:
    words = _words(name)
    return bool(_PASSWORD_NAME.search(words) or _SECRET_NAME.search(words) or "_key" in words)


def is_secret(name: str, value: str) -> bool:
    """Whether a text that is given under this name is a secret."""
    if is_placeholder(value) or (name == "PWD" and value.startswith("/")):
        return False
    words = _words(name)
    # As in `api_key = "OPENAI_API_KEY"` and `"password": "Password"`.
    if names_a_secret(value) and (value.isupper() or _words(value) == words != "password"):
        return False
    is_a_message = " " in value and words.rpartition("_")[2] in value.lower()
    if _PASSWORD_NAME.search(words):
        is_a_label = value == "Password" or is_a_message
        return len(value) >= _SHORTEST_PASSWORD and not is_a_label
    if " " in value:
        return name.isupper() and words.endswith(("secret", "secret_key")) and not is_a_message
    if len(value) < _SHORTEST_SECRET or _HARMLESS_TOKEN.search(words):
        return False
    is_long = len(value) >= _SHORTEST_RANDOM_TEXT
    if _SECRET_NAME.search(words):
        is_a_word = not has_digit(value) and not is_long
        return name.isupper() or not is_a_word or not words.endswith(("token", "auth"))
    is_other_key = name.isupper() and words.endswith("_key") and not _HARMLESS_KEY.search(words)
    return is_other_key and has_digit(value) and is_long


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
