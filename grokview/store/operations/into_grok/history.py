"""The model's history while a fork is being written, kept within the context window."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from grokview.store.disk.values import Json, as_json_text, as_str
from grokview.store.sources.grok.chat.items import Item, result_item
from grokview.store.sources.grok.chat.tokens import TOKENS_PER_IMAGE, estimate

# Of the window. The rest is for grok's own prompt and tools, and for the work that is to come.
_SHARE_OF_WINDOW = 0.6
_RESERVED_TOKENS = 15_000  # in a small window, grok's own prompt and tools are more than that rest
_FEWEST_TOKENS = 2000
# Of that budget, not counting results: when the oldest steps go, and how much then stays.
_FULL = 0.8
_KEPT_WHEN_FULL = 0.4
_SHORT_RESULT_LENGTH = 1000
_TOKENS_OF_FRAME = 20  # around each item and each call
# Not grok's own marks, for which a rewind would fetch the whole text from the log.
_GAP = "\n\n[... left out to fit the context window ...]\n\n"
_NO_RESULT = "[Left out to fit the context window]"


class Step(NamedTuple):
    """Items that stay or go together: a user's message, or a response with its results."""

    items: list[Item]
    positions: frozenset[int] = frozenset()  # of the entries that it was made from
    prompts_begun: int = 0
    prompt: str = ""  # of its turn, as the model got it


class History:
    def __init__(self, window: int, relocated: Callable[[Item], Item]) -> None:
        """`relocated` gives an item the paths that it has in the fork's directory."""
        self._relocated = relocated
        room = min(int(window * _SHARE_OF_WINDOW), window * 4 // 5 - _RESERVED_TOKENS)
        self._budget = max(room, _FEWEST_TOKENS)
        self.head: list[Item] = []  # the preamble, and any summary
        self.steps: list[Step] = []
        self._least_tokens = 0  # of all that, once every result has been left out

    def capped(self, text: str) -> str:
        """Return a text that takes no more than about a quarter of the budget."""
        return _shortened(text, self._budget)  # a token is four bytes

    def capped_for_head(self, text: str) -> str:
        """The same, but an eighth: several such texts must leave room for the steps."""
        return _shortened(text, self._budget // 2)

    def capped_arguments(self, arguments: Json) -> Json:
        whole = as_json_text(arguments)
        if self.capped(whole) == whole:
            return arguments
        fields = dict(arguments)
        for name, value in fields.items():
            text = as_str(value) or as_json_text(value)
            short = _shortened(text, self._budget // len(fields))
            if short != text:
                fields[name] = short
        return fields

    def start(self, head: list[Item], steps: list[Step]) -> None:
        self.head = head
        self.steps = []
        self._least_tokens = _tokens(head)
        for step in steps:
            self.add(step)

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self._least_tokens += _least_tokens(step)

    @property
    def is_full(self) -> bool:
        return self._least_tokens > self._budget * _FULL and bool(self.steps)

    def latest_steps(self) -> list[Step]:
        """Return those that stay when it is full."""
        room = self._budget * _KEPT_WHEN_FULL
        kept = []
        for step in reversed(self.steps):
            room -= _least_tokens(step)
            if room < 0:
                break
            kept.append(step)
        return kept[::-1]

    def items(self) -> list[Item]:
        """Return the history. As far as needed, the oldest results are shortened, or left out."""
        items = [*self.head, *(item for step in self.steps for item in step.items)]
        excess = _tokens(items) - self._budget
        for reduced in (_short_result, _no_result):
            for place, item in enumerate(items):
                if excess > 0 and item.type == "tool_result":
                    items[place] = reduced(item)
                    excess -= _tokens([item]) - _tokens([items[place]])
        preamble, *others = items
        return [preamble, *map(self._relocated, others)]


def count_shortened(items: list[Item]) -> int:
    marks = (_NO_RESULT, _GAP.strip())
    texts = (item.text + as_json_text(item.calls) for item in items)
    return sum(any(mark in text for mark in marks) for text in texts)


def _shortened(text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    if len(data) <= most_bytes + len(_GAP):
        return text
    half = most_bytes // 2
    start = data[:half].decode(errors="ignore")
    end = data[len(data) - half :].decode(errors="ignore")
    return start + _GAP + end


def _short_result(result: Item) -> Item:
    return result.with_content(_shortened(result.text, _SHORT_RESULT_LENGTH))


def _no_result(result: Item) -> Item:
    if len(result.text) <= len(_NO_RESULT) and "images" not in result.data:
        return result
    return result_item(result.call_id, _NO_RESULT)


def _least_tokens(step: Step) -> int:
    return _tokens(_no_result(item) if item.type == "tool_result" else item for item in step.items)


def _tokens(items: Iterable[Item]) -> int:
    """Estimate as grok does, but count also what it takes for free: ids, and a result's images."""
    total = 0
    for item in items:
        total += estimate(item) + _TOKENS_OF_FRAME * (1 + len(item.calls))
        total += TOKENS_PER_IMAGE * len(item.data.get("images", ()))
    return total
