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
    enabled: bool = True
    keep_last_n_turns: int = 3
    soft_trim_threshold: int = 4000
    soft_trim_head: int = 1500
    soft_trim_tail: int = 1500
    hard_clear_age_turns: int = 10


def load_pruning(home: Path) -> tuple[Pruning, list[str]]:
    """`[compaction.pruning]` of grok's `config.toml`, and what was wrong with it."""
    table, warnings = read_config(home, "compaction", "pruning")
    settings = {}
    for name in (setting.name for setting in fields(Pruning) if setting.name in table):
        value = table[name]
        if isinstance(value, bool) if name == "enabled" else as_index(value) is not None:
            settings[name] = value
        else:
            warnings.append(f"config.toml: {name} cannot be {value!r}, so its default applies.")
    return Pruning(**settings), warnings


def _aged_results(items: list[Item]) -> Iterator[tuple[int, int]]:
    """The position and the age of each result."""
    users_after = 0
    for position in range(len(items) - 1, -1, -1):
        kind = items[position].data.get("type")
        if kind == "user":
            users_after += 1
        elif kind == "tool_result":
            yield position, max(0, users_after - 1)


def expired(items: list[Item], prompts_begun: int, rules: Pruning) -> set[int]:
    """The positions of the results that grok would have cleared from the stored history."""
    if not rules.enabled or prompts_begun < rules.hard_clear_age_turns:
        return set()
    injected = max(0, sum(item.data.get("type") == "user" for item in items) - prompts_begun)
    oldest = rules.hard_clear_age_turns + injected
    return {position for position, age in _aged_results(items) if age >= oldest}


def is_cleared(item: Item) -> bool:
    return item.data.get("content") == PLACEHOLDER and item.type == "tool_result"


def cleared(item: Item) -> Item:
    return item if is_cleared(item) else item.with_content(PLACEHOLDER)


def prune_retained(items: list[Item], prompts_begun: int, rules: Pruning) -> list[Item]:
    old = expired(items, prompts_begun, rules)
    return [cleared(item) if position in old else item for position, item in enumerate(items)]


def prune_request(items: list[Item], tokens: int, window: int, rules: Pruning) -> list[Item]:
    """The copy that is sent once the context is more than half full. It is never stored."""
    sent = list(items)
    if not rules.enabled or tokens <= window // 2:
        return sent
    for position, age in _aged_results(items):
        if age < rules.keep_last_n_turns:
            continue
        item, text = items[position], items[position].text
        if age >= rules.hard_clear_age_turns:
            sent[position] = cleared(item)
        elif len(text) > rules.soft_trim_threshold:
            tail = text[max(0, len(text) - rules.soft_trim_tail) :]
            sent[position] = item.with_content(text[: rules.soft_trim_head] + TRIM_MARK + tail)
    return sent
