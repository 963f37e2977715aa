"""Finds the entry at which a timeline is to open: a search's hit, a call or a prompt."""

from __future__ import annotations

import re
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from grokview.screens.conversation.matches import has_match
from grokview.screens.conversation.sections import ConversationSections
from grokview.screens.places import Spot
from grokview.store.model.conversation import Turn
from grokview.store.model.entries import Entry

if TYPE_CHECKING:
    from grokview.store.model.search import Hit


class Found(NamedTuple):
    """What the picker's search found in a session, and the pattern to highlight."""

    hit: Hit
    pattern: re.Pattern[str] | None


class Target(NamedTuple):
    section: int
    key: str


Seeking = Generator[float, None, Target | None]


def entry_of_hit(sections: ConversationSections, found: Found) -> Seeking:
    """Return the entry that a search hit, or else the likeliest in its turn."""
    for section, part in enumerate(sections.parts):
        if isinstance(part, Turn) and _is_in_turn(found.hit, part):
            yield from part.read()
            entries = part.entries()
            return Target(section, _likeliest(found, entries).key) if entries else None
    return None


def entry_at_spot(sections: ConversationSections, spot: Spot) -> Seeking:
    """Return the spot's call, or else its prompt."""
    prompt = None
    for section, part in enumerate(sections.parts):
        if not isinstance(part, Turn) or not spot.is_in(part):
            continue
        yield from part.read()
        for entry in part.entries():
            if _is_call_of(spot, entry):
                return Target(section, entry.key)
            if prompt is None and entry.starts_turn:
                prompt = Target(section, entry.key)
    return prompt


def _likeliest(found: Found, entries: Sequence[Entry]) -> Entry:
    position = found.hit.position
    candidates = [entry for entry in entries if 0 <= position == entry.position] or entries
    for entry in candidates:
        if found.pattern and has_match(entry, found.pattern):
            return entry
    return candidates[0]


def _is_call_of(spot: Spot, entry: Entry) -> bool:
    if spot.subagent_id:
        return entry.subagent is not None and entry.subagent.session_id == spot.subagent_id
    return bool(spot.call_id) and entry.tool is not None and entry.tool.id == spot.call_id


def _is_in_turn(hit: Hit, turn: Turn) -> bool:
    has_no_position = hit.position < 0  # its text is not in the log
    if has_no_position and hit.prompt_index == turn.prompt_index:
        return True
    return turn.holds(hit.position)
