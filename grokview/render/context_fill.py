"""What fills the model's context, counted and in words, for the screen and the command line."""

from typing import Literal, NamedTuple

from grokview.render import phrases
from grokview.render.labels import tool_title
from grokview.store.model.entries import EntryKind, ToolCall
from grokview.store.model.sent import Category, ModelView, SentCall, SentItem

Filling = Category | Literal["tool definitions"]

_ITEM_NAMES: dict[EntryKind, str] = {
    "system": "system prompt",
    "user": "you",
    "reasoning": "thought",
    "tool": "result",
}
_INGREDIENT_NAMES: dict[EntryKind, str] = {
    "system": "system prompt",
    "user": "your prompts",
    "assistant": "replies and calls",
    "reasoning": "thoughts",
}


class Ingredient(NamedTuple):
    name: str
    filling: Filling | None  # None for the row of everything
    tokens: int
    items: list[int]  # their places in the view


def fillings(view: ModelView) -> dict[Filling, int]:
    tokens: dict[Filling, int] = {"tool definitions": view.tool_tokens}
    for category, count in view.breakdown().items():
        tokens[category] = count
    return tokens


def ingredients(view: ModelView) -> list[Ingredient]:
    """Return a row for everything, and then the ingredients, the largest first."""
    members: dict[tuple[str, Filling], list[int]] = {}
    for number, item in enumerate(view.items):
        members.setdefault((_ingredient_name(item), item.category), []).append(number)
    parts = [
        Ingredient(name, filling, sum(view.items[number].tokens for number in items), items)
        for (name, filling), items in members.items()
    ]
    if view.tool_tokens:
        parts.append(Ingredient("tool definitions", "tool definitions", view.tool_tokens, []))
    parts.sort(key=lambda ingredient: -ingredient.tokens)
    return [Ingredient("Everything", None, view.total_tokens, list(range(len(view.items)))), *parts]


def _ingredient_name(item: SentItem) -> str:
    if item.is_summary:
        return "the compaction's summary"
    if item.kind == "user" and item.category == "injected":
        return "injected text"
    if item.category == "tool results":
        verb = item.calls[0].verb.replace("Execute", "Run") if item.calls else "other"
        return f"{verb} results"
    return _INGREDIENT_NAMES.get(item.kind, "other items")


def item_name(item: SentItem) -> str:
    """Return what an item is called. A result is called after its call."""
    if item.synthetic_reason:
        return item.synthetic_reason
    if item.kind == "tool" and item.calls:
        return call_names(item)
    if item.kind == "assistant":
        return item.speaker
    return _ITEM_NAMES.get(item.kind, "unknown item")


def call_names(item: SentItem) -> str:
    return ", ".join(map(_call_name, item.calls))


def _call_name(call: SentCall) -> str:
    return tool_title(ToolCall(id="", title=call.title))


def fullness(view: ModelView) -> str:
    """Return how much of the window is used, and how much is free."""
    used = phrases.tokens(view.total_tokens)
    window = phrases.tokens(view.window)
    if not view.is_window_known:
        return f"about {used} tokens; the window is unknown, so {window} is assumed"
    share = view.total_tokens / view.window
    percent = "<1%" if 0 < share < 0.01 else f"{share:.0%}"
    free = view.window - view.total_tokens
    rest = f"{phrases.tokens(free)} free" if free >= 0 else f"{phrases.tokens(-free)} too many"
    return f"about {used} of {window} tokens ({percent}), {rest}"


def size_note(view: ModelView) -> str:
    """Return the agent's own count, which the timeline's header shows, if the estimate differs."""
    if not view.reported_tokens:
        return ""
    reported = phrases.tokens(view.reported_tokens)
    if reported == phrases.tokens(view.total_tokens):
        return ""
    if view.tool_tokens:
        return f"These are estimates. {view.agent} last counted {reported}."
    return f"{view.agent} last counted {reported}. These estimates leave out tool definitions."
