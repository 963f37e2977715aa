"""Secrets that are known by where they stand: in a URL, a header, a command or a file of logins."""

import re
from collections.abc import Iterator

from grokview.export.secrets.found import Found
from grokview.export.secrets.names import is_placeholder

_COMMANDS = (
    r"(?:curl [^\n]{0,300}?(?:-u|--user) [\"']?[\w.@-]+:|(?:mysql|mariadb)\w*(?= )[^\n]{0,300}? -p"
    r"|(?:docker login|podman login|mongosh)[^\n]{0,300}? -p |redis-cli[^\n]{0,300}? -a "
    r"|sshpass -p ?|--password |--token |--api-key |requirepass )"
)
_GAP = r"\s+(?:\d+→\s*)?"  # a line of a file that was read may be numbered
_NOT_A_PORT = r"(?!\d{1,5}[/?#])"

# A lead is what stands just before the secret, on its line.
_PLACES = {
    "password in a URL": (
        rf"(?P<lead>://[^\s/:\[\"']{{0,200}}:){_NOT_A_PORT}"
        r"(?P<value>[^\s/\"'`]{1,300}|[^\s@\"'`]{1,300}(?<!/))@[\w\[$%{/]",
        r"(?P<lead>:)(?P<value>[^\s:\"'`]{1,300})@(?:tcp|unix)\(",
    ),
    "token in a URL": (
        r"(?P<lead>https://)(?P<value>(?=[A-Za-z]*\d)[A-Za-z0-9]{20,300})@\w",
        r"(?P<lead>[?&](?:sig|X-Amz-Signature)=)(?P<value>[\w%+/=-]{20,})",
    ),
    "authorization header": (
        r"(?P<lead>(?:Bearer|bearer|Basic|: [Tt]oken) )(?![a-z]+\d?(?![\w.~+/=-]))"
        r"(?P<value>(?=[\w.~+/-]*[\d=])[\w.~+/=-]{12,})",
        r"(?P<lead>Authorization: (?:Bearer|Basic) )(?![A-Z_]+\b)(?P<value>[\w.~+/=-]{12,})",
    ),
    "cookie": (r"(?P<lead>Cookie: [^\n]{0,300}?(?i:session|sid)\w*=)(?P<value>[\w.%+/=-]{16,})",),
    "password in a command": (
        rf"(?P<lead>{_COMMANDS})(?P<value>(?![A-Z_]+\b)[^\s\"'`-][^\s\"'`]{{2,}})",
        rf"(?P<lead>{_COMMANDS}(?P<quote>[\"']))(?P<value>[^\s\"'][^\n]{{2,300}}?)(?P=quote)",
    ),
    "password in a call": (
        r"(?P<lead>(?:auth ?= ?|Auth|\.login)\([\"'][^\"'\n]{1,99}[\"'], ?[\"'])"
        r"(?P<value>[^\"'\n]{3,300})[\"']\)",
        r"(?P<lead>(?:set_p|setP|withP|\.p)assword\([\"'])(?P<value>[^\s\"']{3,300})[\"']\)",
    ),
    "password in .netrc": (
        rf"(?:machine [\w.:-]+|default(?={_GAP}login )){_GAP}(?:login \S+{_GAP})?"
        r"(?P<lead>password[ \t]+)(?P<value>[^\s\"'`]+)(?= +(?:login|machine) | *\r?\n|[\"']|$)",
    ),
    "password in .pgpass": (
        r"(?P<lead>:(?:5432|\*):[\w*-]+:[A-Za-z*][\w.-]*:)(?P<value>[^\s\"'`]{3,})",
    ),
    "password in a sentence": (
        r"(?P<lead>(?:[Pp]assword (?:is|to):? |with password |[Pp]assword (?=`))(?:[\"'`]|\*\*)?)"
        r"(?P<value>(?=[^\s\"'`]*\d)[^\s\"'`]{3,}[^\s\"'`.,*])",
    ),
    "password in SQL": (r"(?P<lead>(?:PASSWORD|IDENTIFIED BY) ')(?P<value>[^'\n]{3,200})'",),
    "private key": (r"(?P<lead>key-data: )(?P<value>[A-Za-z0-9+/=]{40,})",),  # in a kubeconfig
}
_PATTERNS = [(kind, re.compile(each)) for kind, patterns in _PLACES.items() for each in patterns]


def placed_secrets(text: str) -> Iterator[Found]:
    for kind, pattern in _PATTERNS:
        for match in pattern.finditer(text):
            if not is_placeholder(match["value"]):
                yield Found(kind, (match["value"],), match["lead"])
