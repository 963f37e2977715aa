"""What a session's turns spent, from the log and `usage.json` together.

Neither has it all. The log leaves out nested subagents, those that outlast their turn, and the
cost of a turn that ends while one is at work. `usage.json` adds all that to the next turn that
ends. It does the same with a cancelled turn, and loses it if grok quits first.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from grokview.store.model.clock import LATEST_TIME
from grokview.store.model.usage import ModelUsage, TurnUsage, Usage, unrecorded_turn
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.usage import STORED, stored_turns
from grokview.store.sources.grok.usage_fields import adding_up, is_negative, less

# A turn that ended in another way, and has no usage, never got an answer.
_ANSWERED_ENDS = (None, "interrupted", "end_turn", "unknown")


def session_usage(directory: Path, outline: Outline) -> Usage:
    """Return every turn once, abandoned and inherited ones too, in order of time."""
    logged = [turn for span in outline.spans for turn in span.usage]
    turns = _joined(logged, stored_turns(directory))
    turns += _unrecorded(outline.spans, turns)
    turns.sort(key=lambda turn: turn.time_ms)
    subagent_ids = tuple(each for span in outline.spans for each in span.subagents)
    last_ms = turns[-1].time_ms if turns else 0
    return Usage(turns, subagent_ids, may_lack_subagents=_outlasts(outline.spans, last_ms))


def _joined(logged: list[TurnUsage], stored: list[TurnUsage]) -> list[TurnUsage]:
    """Return the logged turns, each with the figures of the stored turn that stands for it."""
    turns = dict(enumerate(logged))
    unpaired = set(turns)
    by_tokens = defaultdict(list)
    for place, turn in turns.items():
        by_tokens[turn.input_tokens, turn.output_tokens].append(place)

    def nearest(places: list[int], turn: TurnUsage) -> int | None:
        return min(places, key=lambda each: abs(logged[each].time_ms - turn.time_ms), default=None)

    larger = []
    for turn in stored:
        alike = by_tokens[turn.input_tokens, turn.output_tokens]
        paired = nearest(alike, turn)
        if paired is None:
            larger.append(turn)
        else:
            alike.remove(paired)
            unpaired.remove(paired)
            turns[paired] = _with_stored(logged[paired], turn, [])
    only_stored = []
    for turn in larger:
        smaller = [each for each in unpaired if logged[each].input_tokens <= turn.input_tokens]
        paired = nearest(smaller, turn)
        if paired is None:
            only_stored.append(turn)
            continue
        first = paired
        while first - 1 in unpaired and _holds(turn, logged[first - 1 : paired + 1]):
            first -= 1
            turns[first] = replace(logged[first], other_key=turn.key)
        unpaired.difference_update(range(first, paired + 1))
        turns[paired] = _with_stored(logged[paired], turn, logged[first:paired])
    return [*turns.values(), *only_stored]


def _totals(turn: TurnUsage) -> ModelUsage:
    return ModelUsage(
        turn.model, turn.input_tokens, turn.output_tokens, turn.cached_tokens, turn.cost_ticks
    )


def _holds(stored: TurnUsage, logged: list[TurnUsage]) -> bool:
    """Whether a stored turn is large enough to include all of these."""
    if stored.calls < sum(turn.calls for turn in logged):
        return False
    return not is_negative(less(_totals(stored), [_totals(turn) for turn in logged]))


def _with_stored(logged: TurnUsage, stored: TurnUsage, earlier: list[TurnUsage]) -> TurnUsage:
    """Return a logged turn with a stored one's figures, less the earlier turns that it includes."""
    rest = less(_totals(stored), [_totals(turn) for turn in earlier])
    shares = [share for turn in earlier for share in turn.by_model()]
    models = tuple(
        less(whole, [share for share in shares if share.model == whole.model])
        for whole in stored.models
    )
    calls = stored.calls - sum(turn.calls for turn in earlier)
    subagent_calls = logged.subagent_calls
    if subagent_calls is not None:
        subagent_calls += max(0, calls - logged.calls)
    is_cost_logged = rest.cost_ticks is None and logged.cost_ticks is not None
    if is_cost_logged and rest.input_tokens == logged.input_tokens:
        return replace(logged, other_key=stored.key)
    used = tuple(share for share in models if share.input_tokens or share.output_tokens)
    return replace(
        logged,
        other_key=stored.key,
        time_ms=logged.time_ms or stored.time_ms,
        input_tokens=rest.input_tokens,
        output_tokens=rest.output_tokens,
        cached_tokens=rest.cached_tokens,
        cost_ticks=logged.cost_ticks if is_cost_logged else rest.cost_ticks,
        is_partial=stored.is_partial or is_cost_logged,
        model=stored.model or logged.model,
        models=adding_up(used, rest) if used and not is_cost_logged else (),
        calls=calls,
        subagent_calls=subagent_calls,
    )


def _unrecorded(spans: list[Span], recorded: list[TurnUsage]) -> list[TurnUsage]:
    """Return the turns that reached the model, or may have, and of which neither file tells."""
    only_stored = [turn.time_ms for turn in recorded if turn.key.startswith(STORED)]
    # Without its time, a prompt cannot be told from those that are recorded.
    prompts = [span for span in spans if span.is_prompt and (span.time_ms or not only_stored)]
    ends = [span.time_ms for span in prompts[1:]] + [LATEST_TIME * 1000]
    return [
        unrecorded_turn(span.key, span.time_ms, span.model)
        for span, end_ms in zip(prompts, ends, strict=False)
        if not span.usage
        and not span.is_imported  # its origin has paid for it
        and span.stop_reason in _ANSWERED_ENDS
        and not any(span.time_ms <= time_ms < end_ms for time_ms in only_stored)
    ]


def _outlasts(spans: list[Span], last_ms: int) -> bool:
    """Whether a subagent ended after that time, or has not ended."""
    outcomes = [span.outcomes.get(each) for span in spans for each in span.subagents]
    return any(outcome is None or outcome.time_ms > last_ms for outcome in outcomes)
