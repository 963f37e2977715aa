"""Checks that after a rewind or a fork the model is sent the history that it had at the time."""

from itertools import zip_longest

from tests.cases import outline
from tests.rig.model import Json
from tests.soak.findings import Kind, Report
from tests.soak.sessions import ExpectedHistory, Turn

_LINES_SHOWN = 2
_CHARACTERS_SHOWN = 200


def history_lines(model_input: list[Json]) -> list[str]:
    """Return the outline of a request, with a line for each empty message too."""
    lines = []
    for item in model_input:
        lines += [f"{item['role']}:"] if _is_empty_message(item) else outline([item])
    return lines


def check_history(report: Report, expected: ExpectedHistory, turn: Turn) -> None:
    report.count("histories")
    wanted = expected.turn.model_saw
    got = turn.model_saw
    if expected.was_warned:
        wanted = _without_reasoning(wanted)
        got = _without_reasoning(got)
    if wanted == got:
        return
    if expected.turn.follows_grok_rewind:
        kind = Kind.HISTORY_AFTER_GROK_REWIND
    elif expected.was_warned:
        kind = Kind.HISTORY_WARNED
    else:
        kind = Kind.WRONG_HISTORY
    agreement = [one == other for one, other in zip_longest(wanted, got)]
    place = agreement.index(False)
    report.find(
        kind,
        action=expected.action,
        item=place,
        wanted=_excerpt(wanted, place),
        got=_excerpt(got, place),
    )


def _is_empty_message(item: Json) -> bool:
    if item.get("type", "message") != "message":
        return False
    content = item["content"]
    if isinstance(content, str):
        return not content.strip()
    return not any(part.get("text", "<image>").strip() for part in content)


def _without_reasoning(lines: list[str]) -> list[str]:
    return [line for line in lines if not line.startswith("reasoning ")]


def _excerpt(lines: list[str], place: int) -> list[str]:
    return [repr(line[:_CHARACTERS_SHOWN]) for line in lines[place : place + _LINES_SHOWN]]
