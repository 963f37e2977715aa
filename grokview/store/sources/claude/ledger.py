"""What each turn spent. Tokens are in every response; dollars only in a running total."""

from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_index, as_str
from grokview.store.model.usage import ModelUsage, TurnUsage
from grokview.store.sources.claude.bills import Total, total_in
from grokview.store.sources.claude.records import message_of, response_id, time_ms_of
from grokview.store.sources.foreign.spans import Span


class _Response(NamedTuple):
    position: int
    time_ms: int
    model: str
    input_tokens: int  # with those read from the cache and those written to it, as grok counts
    output_tokens: int
    cached_tokens: int


class Ledger:
    def __init__(self) -> None:
        self.totals: list[Total] = []
        self.last_node: Json = {}  # a total has no time of its own
        self._responses: dict[Span, dict[str, _Response]] = {}  # by id
        self._owners: dict[str, Span] = {}  # of each response
        self._unsettled: set[Span] = set()
        self._unbilled: set[Span] = set()
        self._billed_until = 0  # a position

    def take_response(self, record: Json, position: int, span: Span) -> int:
        """Return its tokens in all. Each block repeats the counts, and the last has them whole."""
        message = message_of(record)
        usage = as_dict(message.get("usage"))
        if not usage:
            return 0
        cached = _count(usage, "cache_read_input_tokens")
        fresh = _count(usage, "input_tokens") + _count(usage, "cache_creation_input_tokens")
        output = _count(usage, "output_tokens")
        model = as_str(message.get("model"))
        key = response_id(record)
        owner = self._owners.setdefault(key, span)
        response = _Response(position, time_ms_of(record), model, fresh + cached, output, cached)
        self._responses.setdefault(owner, {})[key] = response
        self._unsettled.add(owner)
        self._unbilled.add(owner)
        return fresh + cached + output

    def take_total(self, record: Json, position: int) -> None:
        total = total_in(record, time_ms_of(self.last_node))
        if total is None:
            return
        self.totals.append(total)
        self._billed_until = position
        self._unsettled.update(self._unbilled)
        self._unbilled.clear()

    def split(self, span: Span, rest: Span) -> None:
        responses = self._responses.get(span, {})
        later = [key for key, each in responses.items() if each.position >= rest.position]
        self._responses[rest] = {key: responses.pop(key) for key in later}
        self._unsettled.update((span, rest))
        self._unbilled.add(rest)

    def settle(self) -> None:
        """Bring the spans' usage up to date."""
        for span in self._unsettled:
            responses = self._responses.get(span)
            span.usage = [self._usage_of(responses)] if responses else []
        self._unsettled.clear()

    def _usage_of(self, by_id: dict[str, _Response]) -> TurnUsage:
        responses = list(by_id.values())
        names = dict.fromkeys(response.model for response in responses)
        shares = [_sum(name, [each for each in responses if each.model == name]) for name in names]
        return TurnUsage(
            key=next(iter(by_id)),
            time_ms=responses[-1].time_ms,
            input_tokens=sum(share.input_tokens for share in shares),
            output_tokens=sum(share.output_tokens for share in shares),
            cached_tokens=sum(share.cached_tokens for share in shares),
            cost_ticks=None,
            is_billed=responses[-1].position < self._billed_until,
            model=shares[0].model if len(shares) == 1 else "",
            models=tuple(shares) if len(shares) > 1 else (),
            calls=len(responses),
            subagent_calls=0,
        )


def _count(usage: Json, name: str) -> int:
    return as_index(usage.get(name)) or 0


def _sum(model: str, responses: list[_Response]) -> ModelUsage:
    return ModelUsage(
        model,
        input_tokens=sum(response.input_tokens for response in responses),
        output_tokens=sum(response.output_tokens for response in responses),
        cached_tokens=sum(response.cached_tokens for response in responses),
        cost_ticks=None,
    )
