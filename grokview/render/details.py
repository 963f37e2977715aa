"""The info panel of a session."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.diffs.files import diffstat, file_row
from grokview.render.lines import Line, Piece, fit, indented, wrap_text
from grokview.render.outline import prompt_label
from grokview.render.palette import Palette
from grokview.render.pieces import BLANK, heading, text_pieces
from grokview.render.safe import safe_line
from grokview.store.model.details import Details, PromptUsage
from grokview.store.model.diffs import FileDiff
from grokview.store.model.session import Session
from grokview.store.model.source import Traits
from grokview.store.model.usage import Usage

_BARS = "▁▂▃▄▅▆▇█"
_NAME_WIDTH = 11


def fact(name: str, value: str, palette: Palette, name_width: int = _NAME_WIDTH) -> Piece:
    """Return a name with its value wrapped beside it."""
    label = Segment(name.ljust(name_width), palette.accent)
    text = Piece(value, lambda width: wrap_text(safe_line(value), width))
    return labelled(label, name_width, text)


def labelled(label: Segment, label_width: int, piece: Piece) -> Piece:
    """Return a piece with a label to the left of its first line."""

    def draw(width: int) -> list[Line]:
        return indented(piece.draw(width - label_width), [label], [Segment(" " * label_width)])

    return Piece(piece.text, draw)


def section(title: str, palette: Palette) -> list[Piece]:
    return [BLANK, *text_pieces(title, palette.bold)]


def sparkline(values: Sequence[float], width: int) -> str:
    """Return a bar for each value. With more values than cells, a bar is the mean of several."""
    if not values:
        return ""
    cells = min(len(values), max(1, width))
    cuts = [len(values) * cell // cells for cell in range(cells + 1)]
    means = [sum(values[start:end]) / (end - start) for start, end in pairwise(cuts)]
    highest = max(means) or 1
    tallest_bar = len(_BARS) - 1
    return "".join(_BARS[round(max(0, mean) / highest * tallest_bar)] for mean in means)


def session_facts(session: Session, traits: Traits, palette: Palette) -> list[Piece]:
    facts = {
        "id": session.id,
        "source": "" if traits.is_native else session.source,
        "run": "headless" if session.is_headless else "",
        "directory": phrases.short_path(session.cwd),
        "updated": phrases.date_time(session.updated_at) if session.updated_at else "",
        "model": session.model,
        "branch": session.branch,
        "sandbox": session.sandbox,
    }
    return [fact(name, value, palette) for name, value in facts.items() if value]


def details_pieces(details: Details, traits: Traits, palette: Palette) -> list[Piece]:
    usage = details.usage
    pieces = session_facts(details.session, traits, palette)
    pieces += _ancestry(details, palette)
    pieces.append(fact("prompts", f"{details.prompts:,}", palette))
    pieces.append(fact("usage", _totals(usage), palette))
    if details.inherited_usage.turns:
        inherited = f"{_totals(details.inherited_usage)}, paid for by its parent"
        pieces.append(fact("inherited", inherited, palette))
    if details.family_size > 1:
        members = phrases.count(details.family_size, "session")
        total = f"{_totals(details.family_usage)}, in {members}, each turn counted once"
        pieces.append(fact("family", total, palette))
    if details.todos:
        pieces += section("Todo list", palette) + text_pieces(details.todos)
    pieces += _changed_files(details, palette)
    if details.by_prompt or usage.turns:
        pieces += _usage_by_prompt(details, palette)
    return pieces


def _changed_files(details: Details, palette: Palette) -> list[Piece]:
    def draw(file: FileDiff, width: int) -> list[Line]:
        return [file_row(file, palette, width)]

    files, added, removed = details.stat
    pieces = []
    if files:
        title = Segment(f"Files changed ({files:,})", palette.bold)
        pieces += [BLANK, heading([title], diffstat(added, removed, palette))]
        pieces += [Piece(file.path, partial(draw, file)) for file in details.changes.files]
    elif details.changes.warnings:
        pieces += section("Files changed", palette)
    return pieces + text_pieces("\n".join(details.changes.warnings), palette.muted)


def _ancestry(details: Details, palette: Palette) -> list[Piece]:
    session = details.session
    if session.parent_id and not details.ancestors:
        return [fact("fork of", f"{session.parent_id}, which has gone", palette)]
    pieces = []
    relation = "spawned by" if session.is_subagent else "fork of"
    for ancestor in details.ancestors:
        pieces.append(fact(relation, f"{ancestor.title} ({ancestor.id})", palette))
        relation = "from"
    if details.inherited_prompts is not None:
        pieces.insert(1, fact("forked at", f"#{details.inherited_prompts}", palette))
    return pieces


def _totals(usage: Usage) -> str:
    if usage.cost == 0 and not usage.turns:
        return "nothing of its own yet"
    if not any(turn.is_recorded for turn in usage.turns):
        return "tokens and cost unknown"
    cost = phrases.cost(usage.cost, usage.cost_is_partial, "cost unknown")
    tokens = (
        f"{usage.input_tokens:,} in ({usage.cached_tokens:,} cached), {usage.output_tokens:,} out"
    )
    return f"{cost} · {tokens}"


def _usage_by_prompt(details: Details, palette: Palette) -> list[Piece]:
    """Return a sparkline and a table. The bars are of tokens unless every cost is known."""
    spent = [prompt.usage for prompt in details.by_prompt]
    if details.usage.cost is None or details.usage.cost_is_partial:
        measure = "Tokens"
        values = [float(usage.input_tokens) for usage in spent]
    else:
        measure = "Cost"
        values = [usage.cost or 0.0 for usage in spent]
    pieces = section(f"{measure} by prompt", palette)
    if any(values):
        pieces.append(
            Piece("", lambda width: [[Segment(sparkline(values, width), palette.accent)]])
        )
    pieces.append(_row(Segment(_columns("", "input", "output", "cost"), palette.muted)))
    pieces += [_prompt_row(prompt, palette) for prompt in details.by_prompt]
    rest = {"abandoned turns": details.abandoned_usage, "outside any prompt": details.other_usage}
    for name, usage in rest.items():
        if usage.turns:
            pieces.append(_row(Segment(_figures("", usage) + name, palette.muted)))
    return pieces


def _prompt_row(prompt: PromptUsage, palette: Palette) -> Piece:
    figures = Segment(_figures(f"#{prompt.prompt_index}", prompt.usage))
    return _row(figures, prompt_label(prompt.preview, prompt.reason, palette))


def _figures(number: str, usage: Usage) -> str:
    if not usage.turns:
        return _columns(number, "", "", "")
    cost = phrases.cost(usage.cost, usage.cost_is_partial, "$?")
    return _columns(number, f"{usage.input_tokens:,}", f"{usage.output_tokens:,}", cost)


def _columns(number: str, input_tokens: str, output_tokens: str, cost: str) -> str:
    return f"{number:<5} {input_tokens:>11} {output_tokens:>8} {cost:>8}  "


def _row(*segments: Segment) -> Piece:
    """Return a piece of one line, which is cut short rather than wrapped."""
    text = "".join(segment.text for segment in segments)
    return Piece(text, lambda width: [fit(list(segments), width)])
