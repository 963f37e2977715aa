"""Secrets that are known by their shape: providers' keys and tokens, and private keys."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path

from kingfisher_sdk import Rules, Scanner

from grokview.export.secrets.found import Found

# Kingfisher's rules ask for exact lengths and checksums. These take a key that is cut short too.
_PREFIXES = {
    "xAI key": r"xai-[A-Za-z0-9]{20}[\w-]*",
    "Anthropic key": r"sk-ant-[\w-]{20,}",
    "OpenAI key": r"sk-(?:(?:proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20}[\w-]*)",
    "Stripe key": r"(?:sk_live|sk_test|rk_live|rk_test|whsec)_[A-Za-z0-9]{12,}",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    "GitLab token": r"glpat-[\w-]{20,}",
    "AWS key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "Google key": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}",
    "Slack token": r"(?:xox[abeprs]|xapp)-\d[\w-]{10,}",
    "Slack webhook": r"hooks\.slack\.com/services/\w+/\w+/\w+",
    "Hugging Face token": r"hf_[A-Za-z0-9]{30,}",
    "Groq key": r"gsk_[A-Za-z0-9]{30,}",
    "npm token": r"npm_[A-Za-z0-9]{30,}",
    "PyPI token": r"pypi-AgE[\w-]{20,}",
    "SendGrid key": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "JSON web token": r"eyJ[\w-]{8,}\.eyJ[\w-]{2,}\.[\w-]*",
}
_PREFIXED = re.compile("|".join(_PREFIXES.values()), re.ASCII)
_ESCAPE_AT_END = re.compile(r"(\\[nrt]|%[0-9A-F]{2})$")

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_FOOTER = re.compile(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----")
_WHOLE_KEY_LINE = re.compile(r"(?:\d+→)?([A-Za-z0-9+/=]{4,})")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{20,}|[A-Za-z0-9+/=]{4,}(?=\W*(?:\d+\W+)?-----END)")
LONGEST_KEY = 16_000  # in characters, as is the next
_WIDEST_GAP = 120  # between its lines, where headers and line numbers stand

# Our own rules for these leave more of ordinary code alone.
_RULES_LEFT_OUT = ("generic", "private-key", "curl-auth")


def prefixed_tokens(text: str) -> Iterator[Found]:
    for match in _PREFIXED.finditer(text):
        before = text[max(0, match.start() - 3) : match.start()]
        is_inside_a_word = before[-1:].isalnum() and not _ESCAPE_AT_END.search(before)
        if not is_inside_a_word:
            kind = next(kind for kind, shape in _PREFIXES.items() if re.match(shape, match[0]))
            yield Found(kind, (match[0],))


def private_keys(text: str) -> Iterator[Found]:
    """Yield each key as its lines, so that it is masked however they are numbered or quoted."""
    for header in _KEY_HEADER.finditer(text):
        body = re.sub(r"\\+[rn]", "\n", text[header.end() : header.end() + LONGEST_KEY])
        key_ends_at = body.find("-----END") if "-----END" in body else len(body)
        lines = []
        reached = 0
        for line in _KEY_LINE.finditer(body):
            if line.start() > min(key_ends_at, reached + _WIDEST_GAP):
                break
            lines.append(line[0])
            reached = line.end()
        if lines:
            yield Found("private key", tuple(lines))


def ends_of_private_keys(text: str) -> Iterator[Found]:
    """Yield the keys whose start is missing, as it is after `tail`."""
    for footer in _KEY_FOOTER.finditer(text):
        ahead = text[max(0, footer.start() - LONGEST_KEY) : footer.start()]
        matches = map(_WHOLE_KEY_LINE.fullmatch, reversed(ahead.splitlines()))
        lines = [match[1] for match in takewhile(bool, matches) if match]
        is_a_key = any(map(_KEY_LINE.fullmatch, lines))
        if is_a_key and "-----BEGIN" not in ahead.rpartition("-----END")[2]:
            yield Found("private key", tuple(sorted(lines, key=len, reverse=True)))


def catalogued_tokens(text: str, rules_folder: Path) -> Iterator[Found]:
    """Yield what Kingfisher's rules find. It only scans: no secret is tried against its service."""
    for finding in _scanner(rules_folder).scan(text):
        # An id is like "betterleaks.gitlab-pat".
        name = re.split(r"[./]", finding.rule_id)[-1]
        if finding.visible and not any(word in name for word in _RULES_LEFT_OUT):
            yield Found(name.replace("-", " "), (finding.secret,))


@cache
def _scanner(rules_folder: Path) -> Scanner:
    """Compiling the rules takes seconds, so the result is kept in the folder."""
    return Scanner(Rules(cache_dir=rules_folder), base64=False)
