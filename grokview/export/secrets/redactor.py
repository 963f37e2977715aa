"""Learns the secrets in some texts, and then masks them in any."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from grokview.export.secrets.assignments import assigned_secrets
from grokview.export.secrets.found import Found
from grokview.export.secrets.places import placed_secrets
from grokview.export.secrets.tokens import (
    catalogued_tokens,
    ends_of_private_keys,
    prefixed_tokens,
    private_keys,
)

_STEM = 24  # characters, by which a long secret is still known where it has been cut short
_SHORTEST_RARE = 6  # and with a digit or a sign, as is the next without
_SHORTEST_RARE_WORD = 12
_SHORTEST_RARE_NAME = 5
_COMMON_NAMES = ("admin", "ubuntu", "debian", "runner", "users", "tester", "developer", "workspace")


@dataclass(eq=False)
class Secret:
    kind: str
    value: str = field(repr=False)
    prompt_index: int | None  # where it was first seen, with the next two
    place: str = field(repr=False)
    line: str = field(repr=False)
    mask: str  # what stands for it

    @property
    def is_home(self) -> bool:
        return self.mask == "~"


class _Swap(NamedTuple):
    secret: Secret
    pattern: re.Pattern[str]
    replacement: str


class Redactor:
    def __init__(self, rules_folder: Path) -> None:
        self._rules_folder = rules_folder
        self._by_value: dict[str, Secret] = {}
        self._swaps: dict[str, _Swap] = {}  # by a text that every match of the pattern has
        self._longest_first: list[str] = []
        self._count = 0
        self.left_visible: set[Secret] = set()

    @property
    def secrets(self) -> list[Secret]:
        return list(self._by_value.values())

    def learn(self, text: str, prompt_index: int | None = None, place: str = "") -> None:
        for found in self._find(text):
            value = found.parts[0]
            if value not in self._by_value:
                self._count += 1
                mask = f"[REDACTED-{self._count}]"
                line = _line_around(text, found)
                self._by_value[value] = Secret(found.kind, value, prompt_index, place, line, mask)
            for part in found.parts:
                self._add_part(self._by_value[value], part, found.lead)

    def _find(self, text: str) -> Iterator[Found]:
        """The surest rules come first, since the first to find a secret names it."""
        yield from private_keys(text)
        yield from ends_of_private_keys(text)
        yield from prefixed_tokens(text)
        yield from catalogued_tokens(text, self._rules_folder)
        yield from assigned_secrets(text)
        yield from placed_secrets(text)

    def _add_part(self, secret: Secret, part: str, lead: str) -> None:
        if lead and not _is_rare(part):  # `postgres` is a password only where it is given as one
            self._add(secret, lead + part, rf"{re.escape(lead + part)}(?!\w)", lead + secret.mask)
            return
        self._add(secret, part, re.escape(part), secret.mask)
        if len(part) > _STEM and " " not in part:
            stem = part[:_STEM]
            self._add(secret, stem, rf"{re.escape(stem)}[\w+/=-]*", secret.mask)

    def learn_home(self, home: str) -> None:
        """Mask a home directory's path, and its name too unless that is likely to be a word."""
        name = PurePosixPath(home).name
        if not name or home in self._by_value:
            return
        secret = Secret("home directory", home, None, "", home, "~")
        self._by_value[home] = secret
        word = re.escape(name)
        self._add(secret, home, rf"(?<![A-Za-z0-9]){re.escape(home)}(?![\w-])", "~")
        # Agents name their own folders after a project's path, in these two ways.
        for spelled in (quote(home, safe=""), re.sub(r"\W", "-", home)):
            self._add(secret, spelled, rf"{re.escape(spelled)}(?=%2F|-)", "~")
        if len(name) >= _SHORTEST_RARE_NAME and name.lower() not in _COMMON_NAMES:
            self._add(secret, name, rf"(?<![A-Za-z0-9]){word}(?![A-Za-z0-9])", "[USER]")
        elif home.startswith(("/home/", "/Users/")):
            in_use = rf"(?:(?<=home/)|(?<=Users/)|(?<=USER=)){word}\b|\b{word}(?=@| +{word} )"
            self._add(secret, name, in_use, "[USER]")

    def _add(self, secret: Secret, needle: str, pattern: str, replacement: str) -> None:
        if needle not in self._swaps:
            literal = replacement.replace("\\", r"\\")
            self._swaps[needle] = _Swap(secret, re.compile(pattern), literal)

    def masked(self, text: str) -> str:
        if len(self._longest_first) != len(self._swaps):
            self._longest_first = sorted(self._swaps, key=len, reverse=True)
        for needle in self._longest_first:
            if needle in text:
                swap = self._swaps[needle]
                if swap.secret not in self.left_visible:
                    text = swap.pattern.sub(swap.replacement, text)
        return text

    def masked_heading(self, heading: str) -> str:
        """Also mask the start of a secret at the heading's end, where it may have been cut off."""
        text = self.masked(heading)
        kept = text.rstrip("…`")
        for secret in self._by_value.values():
            start = kept.rfind(secret.value[:_SHORTEST_RARE])
            is_cut = start >= 0 and secret.value.startswith(kept[start:])
            is_wanted = not secret.is_home and secret not in self.left_visible
            if is_cut and is_wanted and _is_rare(secret.value):
                return kept[:start] + secret.mask + text[len(kept) :]
        return text


def _is_rare(value: str) -> bool:
    """Whether the text is unlikely to stand anywhere by chance."""
    if re.fullmatch(r"[A-Za-z_-]+|\d+", value):
        return len(value) >= _SHORTEST_RARE_WORD
    return len(value) >= _SHORTEST_RARE


def _line_around(text: str, found: Found) -> str:
    start = max(0, text.find(found.lead + found.parts[0]))
    end = text.find("\n", start)
    return text[text.rfind("\n", 0, start) + 1 : end if end >= 0 else None]
