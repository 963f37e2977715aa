"""What each turn spent, counting every response once."""

import zlib
from dataclasses import replace

from grokview.store.disk.values import Json, as_dict, as_index, as_str
from grokview.store.model.usage import ModelUsage, TurnUsage
from grokview.store.sources.codex.records import Item
from grokview.store.sources.foreign.spans import Span

_Totals = tuple[int, int]  # of input and of output


class Meter:
    """Is given a thread's records in order."""

    def __init__(self) -> None:
        self.model = ""
        self.family_id = ""  # of the first thread that these lines were written in
        self.measured: int | None = None  # the context, as of the last response
        self.estimated: int | None = None  # by Codex, if it has changed the history since
        self._has_records = False  # newer releases write one for each response
        self._responses: set[str] = set()  # of the turn that is being counted
        self._totals: _Totals = (0, 0)
        self._charged: Span | None = None

    def begin_task(self) -> None:
        """Charge what follows apart, since a fork may have a turn but not the task after it."""
        self._charged = None

    def take_record(self, span: Span, item: Item, time_ms: int) -> None:
        self._has_records = True
        response_id = as_str(item.body.get("response_id")) or f"{self.family_id}:{item.position}"
        if response_id not in self._responses:
            model = as_str(item.body.get("model")) or self.model
            self._charge(
                span, _tokens(as_dict(item.body.get("usage")), model), response_id, time_ms
            )
            self._responses.add(response_id)

    def take_count(self, span: Span, item: Item, time_ms: int) -> None:
        """A count is repeated, so it stands for a response only if its totals have moved."""
        info = as_dict(item.body.get("info"))
        last = as_dict(info.get("last_token_usage"))
        if context := as_index(last.get("total_tokens")):
            span.context_tokens = context
            self.estimated = None if last.get("input_tokens") else context
            self.measured = self.measured if self.estimated else context
        if self._has_records or not info:
            return
        total = _tokens(as_dict(info.get("total_token_usage")), "")
        totals = (total.input_tokens, total.output_tokens)
        spent = _tokens(last, self.model)
        if totals != self._totals and spent.input_tokens:
            prompt = zlib.crc32(span.preview.encode())
            self._charge(span, spent, f"{self.family_id}:{totals}:{prompt}", time_ms)
        self._totals = totals

    def _charge(self, span: Span, spent: ModelUsage, key: str, time_ms: int) -> None:
        if span is self._charged:
            span.usage[-1] = _with(span.usage[-1], spent)
            return
        self._charged = span
        self._responses.clear()
        turn = TurnUsage(
            key=key,
            time_ms=time_ms,
            input_tokens=spent.input_tokens,
            output_tokens=spent.output_tokens,
            cached_tokens=spent.cached_tokens,
            cost_ticks=None,
            model=spent.model,
            calls=1,
            subagent_calls=0,  # each counts in its own rollout
        )
        span.usage.append(turn)


def _tokens(stored: Json, model: str) -> ModelUsage:
    return ModelUsage(
        model,
        as_index(stored.get("input_tokens")) or 0,
        as_index(stored.get("output_tokens")) or 0,
        as_index(stored.get("cached_input_tokens")) or 0,
        None,
    )


def _with(turn: TurnUsage, spent: ModelUsage) -> TurnUsage:
    is_one_model = not turn.models and turn.model == spent.model
    return replace(
        turn,
        input_tokens=turn.input_tokens + spent.input_tokens,
        output_tokens=turn.output_tokens + spent.output_tokens,
        cached_tokens=turn.cached_tokens + spent.cached_tokens,
        calls=turn.calls + 1,
        model=turn.model if is_one_model else "",
        models=() if is_one_model else _by_model(turn, spent),
    )


def _by_model(turn: TurnUsage, spent: ModelUsage) -> tuple[ModelUsage, ...]:
    models = {usage.model: usage for usage in turn.by_model()}
    before = models.get(spent.model, _tokens({}, spent.model))
    models[spent.model] = before._replace(
        input_tokens=before.input_tokens + spent.input_tokens,
        output_tokens=before.output_tokens + spent.output_tokens,
        cached_tokens=before.cached_tokens + spent.cached_tokens,
    )
    return tuple(models.values())
