"""The demo's tokens and costs, worked out from what each request would carry."""

from dataclasses import dataclass
from typing import NamedTuple

_BYTES_PER_TOKEN = 4
HIDDEN_THOUGHT_TOKENS = 160  # of each request: billed as output, but not kept in the context
_CACHE_SECONDS = 600  # for which a request's input can be read again at the lower price


class Prices(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    cached: float
    output: float


PRICES = {  # invented
    "grok-4.5": Prices(input=3.0, cached=0.75, output=15.0),
    "grok-4": Prices(input=2.0, cached=0.5, output=10.0),
    "grok-code-fast": Prices(input=0.5, cached=0.1, output=2.0),
}


def tokens_in(text: str) -> int:
    return len(text.encode()) // _BYTES_PER_TOKEN


@dataclass
class Bill:
    input_tokens: int = 0
    cached_tokens: int = 0  # a part of the input
    output_tokens: int = 0
    cost: float = 0.0

    def add(self, other: "Bill") -> None:
        self.input_tokens += other.input_tokens
        self.cached_tokens += other.cached_tokens
        self.output_tokens += other.output_tokens
        self.cost += other.cost


class Meter:
    def __init__(self, model: str) -> None:
        self._prices = PRICES[model]
        self.bill = Bill()  # of the open turn
        self._context_tokens = 0
        self._cached_tokens = 0
        self._cached_at = 0.0
        self._output = ""  # of the request that is being answered

    def start_from(self, context_tokens: int) -> None:
        """Take a context that no request has carried yet, such as a compacted one."""
        self._context_tokens = context_tokens
        self._cached_tokens = 0

    def add_to_context(self, text: str) -> None:
        self._context_tokens += tokens_in(text)

    def add_output(self, text: str) -> None:
        self._output += text

    def bill_request(self, now: float) -> None:
        """Bill one request, which carries the whole context and adds its output to it."""
        cached = self._cached_tokens if now - self._cached_at < _CACHE_SECONDS else 0
        kept = tokens_in(self._output)
        written = kept + HIDDEN_THOUGHT_TOKENS
        self._output = ""
        prices = self._prices
        fresh = self._context_tokens - cached
        cost = (fresh * prices.input + cached * prices.cached + written * prices.output) / 1e6
        self.bill.add(Bill(self._context_tokens, cached, written, cost))
        self._cached_tokens = self._context_tokens
        self._cached_at = now
        self._context_tokens += kept

    def close_bill(self) -> Bill:
        bill = self.bill
        self.bill = Bill()
        return bill
