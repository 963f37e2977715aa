"""A turn's usage, in the fields that both the log and `usage.json` give it."""

from grokview.store.disk.values import Json, as_dict, as_index, as_str
from grokview.store.model.usage import ModelUsage, TurnUsage


def turn_usage(fields: Json, key: str, time_ms: int, model: str) -> TurnUsage:
    """`model` serves if the fields name none."""
    by_name = as_dict(fields.get("modelUsage"))
    whole = _model_usage(as_str(fields.get("primaryModelId")) or next(iter(by_name), model), fields)
    models: tuple[ModelUsage, ...] = ()
    if len(by_name) > 1:
        shares = tuple(_model_usage(name, as_dict(part)) for name, part in by_name.items())
        models = adding_up(shares, whole)
    calls = as_index(fields.get("modelCalls")) or 0
    own_calls = as_index(fields.get("numTurns"))  # only the log has it
    return TurnUsage(
        key=key,
        time_ms=time_ms,
        input_tokens=whole.input_tokens,
        output_tokens=whole.output_tokens,
        cached_tokens=whole.cached_tokens,
        cost_ticks=whole.cost_ticks,
        is_partial=True in (fields.get("costIsPartial"), fields.get("usageIsIncomplete")),
        model=whole.model,
        models=models,
        calls=calls,
        subagent_calls=None if own_calls is None else max(0, calls - own_calls),
    )


def _model_usage(model: str, fields: Json) -> ModelUsage:
    return ModelUsage(
        model=model,
        input_tokens=as_index(fields.get("inputTokens")) or 0,
        output_tokens=as_index(fields.get("outputTokens")) or 0,
        cached_tokens=as_index(fields.get("cachedReadTokens")) or 0,
        cost_ticks=as_index(fields.get("costUsdTicks")),
    )


def less(whole: ModelUsage, parts: list[ModelUsage]) -> ModelUsage:
    """Return what is left of the whole without the parts."""
    ticks = whole.cost_ticks
    if ticks is not None:
        ticks -= sum(part.cost_ticks or 0 for part in parts)
    return ModelUsage(
        model=whole.model,
        input_tokens=whole.input_tokens - sum(part.input_tokens for part in parts),
        output_tokens=whole.output_tokens - sum(part.output_tokens for part in parts),
        cached_tokens=whole.cached_tokens - sum(part.cached_tokens for part in parts),
        cost_ticks=ticks,
    )


def is_negative(usage: ModelUsage) -> bool:
    figures = (usage.input_tokens, usage.output_tokens, usage.cached_tokens, usage.cost_ticks or 0)
    return min(figures) < 0


def adding_up(models: tuple[ModelUsage, ...], whole: ModelUsage) -> tuple[ModelUsage, ...]:
    """Return the models' shares so that they add up to the whole; none if they cannot.

    What they leave over goes to a model without a name.
    """
    if whole.cost_ticks is None:
        models = tuple(share._replace(cost_ticks=None) for share in models)
    rest = less(whole, list(models))._replace(model="")
    if is_negative(rest) or any(map(is_negative, models)):
        return ()
    has_rest = rest.input_tokens or rest.output_tokens or rest.cached_tokens or rest.cost_ticks
    return (*models, rest) if has_rest else models
