"""What a recovered history lacks, and how to say so."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, get_args

from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.log.spans import Span

# How a result falls short of what the model had.
Shortfall = Literal["hidden", "missing", "approximate", "logged"]
# What a turn has lost.
Lack = Literal["reasoning", "images", "attachments", "resized images"]

_OF_RESULTS: dict[Shortfall, str] = {
    "hidden": (
        "{count} tool result(s) stay pruned: a PostToolUse hook may have replaced what the model "
        "got, and only the log has the rest, as it was before the hook."
    ),
    "missing": "{count} pruned tool result(s) are not in the log to restore.",
    "approximate": (
        "{count} tool result(s) come back as you saw them, which may not be word for word what "
        "the model got."
    ),
    "logged": (
        "{count} tool result(s) come back from the log, without any reminder that grok added to "
        "them for the model."
    ),
}
_OF_TURNS: dict[Lack, str] = {
    "reasoning": "The model's reasoning in {turns} is lost: no stored history has kept it.",
    "images": "The images of {turns} are lost: the stored history has left them out.",
    "attachments": (
        "In {turns}, the prompt comes back as you typed it, without the text of any skill or "
        "file that it names."
    ),
    "resized images": "The images of {turns} come back as you sent them, not as grok resized them.",
}


@dataclass
class Losses:
    """Filled in while a history is being recovered."""

    notes: list[str] = field(default_factory=list)
    replayed: list[Span] = field(default_factory=list)  # rebuilt from the log alone
    turns: dict[Lack, list[Span]] = field(default_factory=dict)
    results: dict[Item, Shortfall] = field(default_factory=dict)

    def add_lacks(self, span: Span, lacks: set[Lack]) -> None:
        for lack in lacks:
            self.turns.setdefault(lack, []).append(span)

    def messages(self) -> list[str]:
        messages = list(self.notes)
        if self.replayed:
            messages.append(
                f"Only the log still holds {_name_turns(self.replayed)}. The calls, results and "
                "messages come back from it; any injected context and reasoning items cannot."
            )
        for lack in get_args(Lack):
            if lack in self.turns:
                messages.append(_OF_TURNS[lack].format(turns=_name_turns(self.turns[lack])))
        counts = Counter(self.results.values())
        if self.replayed:
            del counts["logged"]  # reminders are injected context, which is named above
        for shortfall in get_args(Shortfall):
            if counts[shortfall]:
                messages.append(_OF_RESULTS[shortfall].format(count=counts[shortfall]))
        return messages


def _name_turns(spans: list[Span]) -> str:
    first = spans[0].turn or 0
    last = spans[-1].turn or 0
    if first == last:
        return f"turn #{first}"
    count = len({span.turn for span in spans})
    return f"{count} turns, from #{first} to #{last}"
