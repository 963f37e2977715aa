"""Shortens old tool results, by grok's rules and grok's settings."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

from grokview.store.disk.values import as_index
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.config import read_config

PLACEHOLDER = "[Tool result omitted — too old]"
TRIM_MARK = "\n\n[…trimmed…]\n\n"


@dataclass(frozen=True)
class Pruning:
    """grok's settings, under its own names and with its defaults."""

    enabled: bool = True
    keep_last_n_turns: int = 3
    soft_trim_threshold: int = 4000
    soft_trim_head: int = 1500
    soft_trim_tail: int = 1500
    hard_clear_age_turns: int = 10


def load_pruning(home: Path) -> tuple[Pruning, list[str]]:
    """Return `[compaction.pruning]` of grok's `config.toml`, and what was wrong with it."""
    table, warnings = read_config(home, "compaction", "pruning")
    settings = {}
    for setting in fields(Pruning):
        name = setting.name
        if name not in table:
            continue
        value = table[name]
        if _is_valid(name, value):
            settings[name] = value
        else:
            warnings.append(f"config.toml: {name} cannot be {value!r}, so its default applies.")
    return Pruning(**settings), warnings


def _is_valid(name: str, value: object) -> bool:
    if name == "enabled":
        return isinstance(value, bool)
    return as_index(value) is not None


def _aged_results(items: list[Item]) -> Iterator[tuple[int, int]]:
    """Yield the position and the age of each result. As in grok, every user item ages it."""
    users_after = 0
    for position in reversed(range(len(items))):
        kind = items[position].data.get("type")
        if kind == "user":
            users_after += 1
        elif kind == "tool_result":
            yield position, max(0, users_after - 1)


def expired(
    items: list[Item], prompts_begun: int, rules: Pruning, users_before: int = 0
) -> set[int]:
    """Return the positions of the results that grok would have cleared from the stored history.

    `users_before` is how many user items that history has ahead of `items`.
    """
    user_items = users_before + sum(1 for item in items if item.data.get("type") == "user")
    oldest = age_of_expiry(user_items, prompts_begun, rules)
    if oldest is None:
        return set()
    return {position for position, age in _aged_results(items) if age >= oldest}


def age_of_expiry(user_items: int, prompts_begun: int, rules: Pruning) -> int | None:
    """Return the age from which grok clears a stored result, or None if it clears none."""
    if not rules.enabled or prompts_begun < rules.hard_clear_age_turns:
        return None
    injected = max(0, user_items - prompts_begun)
    return rules.hard_clear_age_turns + injected


def is_cleared(item: Item) -> bool:
    return item.data.get("content") == PLACEHOLDER and item.type == "tool_result"


def cleared(item: Item) -> Item:
    return item if is_cleared(item) else item.with_content(PLACEHOLDER)


def prune_retained(items: list[Item], prompts_begun: int, rules: Pruning) -> list[Item]:
    """Return the history as grok stores it, with its expired results cleared."""
    old = expired(items, prompts_begun, rules)
    return [cleared(item) if position in old else item for position, item in enumerate(items)]


def prune_request(items: list[Item], tokens: int, window: int, rules: Pruning) -> list[Item]:
    """Return the copy that is sent: shortened if the context is over half full, never stored."""
    sent = list(items)
    if not rules.enabled or tokens <= window // 2:
        return sent
    for position, age in _aged_results(items):
        if age < rules.keep_last_n_turns:
            continue
        item = items[position]
        text = item.text
        if age >= rules.hard_clear_age_turns:
            sent[position] = cleared(item)
        elif len(text) > rules.soft_trim_threshold:
            tail = text[max(0, len(text) - rules.soft_trim_tail) :]
            sent[position] = item.with_content(text[: rules.soft_trim_head] + TRIM_MARK + tail)
    return sent
