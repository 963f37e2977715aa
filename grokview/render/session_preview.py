"""The picker's preview of a session: its facts, and its last exchanges."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, fit, plain, styled, width_of, wrap
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line
from grokview.render.sessions import Known, branch_name, fork_point
from grokview.render.stats import diffstat
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.store.model.details import Exchange

_TALL = 12  # lines, from which a blank one parts two exchanges
_FAIR_SHARE = 8  # lines, of which an exchange gets more only if no other needs them
_PROMPT_LINES = 2  # in a digest


def facts_of(session: Session, known: Known, palette: Palette) -> list[Line]:
    """Return short facts, the most telling first."""

    def muted(text: str) -> Line:
        return [Segment(safe_line(text), palette.muted)]

    facts = []
    if session.parent_id and not session.is_subagent:
        facts.append([Segment(fork_point(session, known.counts), palette.accent)])
    facts.append(muted(session.model))
    facts.append(branch_name(session, palette))
    if (stat := known.diffstat) and stat.files:
        files = Segment(f"{phrases.count(stat.files, 'file')} ", palette.muted)
        facts.append([files, *diffstat(stat.added, stat.removed, palette)])
    if counts := known.counts:
        facts.append(muted(phrases.count(counts.prompts, "prompt")))
        facts.append(muted(phrases.cost(counts.cost, counts.cost_is_partial, unknown="")))
    facts.append(muted(phrases.short_path(session.cwd)))
    return [fact for fact in facts if plain(fact)]


def fact_lines(facts: list[Line], palette: Palette, width: int) -> list[Line]:
    """Return the facts with dots between them, on as many lines as keep each one whole."""
    dot = Segment(" · ", palette.faint)
    lines: list[Line] = []
    for fact in facts:
        if lines and width_of([*lines[-1], dot, *fact]) <= width:
            lines[-1] += [dot, *fact]
        else:
            lines += wrap(fact, width)
    return lines


def digest(exchanges: list[Exchange], palette: Palette, width: int, height: int) -> list[Line]:
    """Return the starts of the last exchanges, so as to fill the height."""
    gap: list[Line] = [[]] if height >= _TALL else []
    blocks: list[list[Line]] = []  # the newest first
    shares: list[int] = []
    spare = height + len(gap)
    for exchange in reversed(exchanges):
        if spare <= len(gap):
            break
        spare -= len(gap)
        blocks.append(list(islice(_short_lines(exchange, palette, width), height + 1)))
        shares.append(min(len(blocks[-1]), _FAIR_SHARE, spare))
        spare -= shares[-1]
    lines: list[Line] = []
    for block, share in zip(blocks, shares, strict=True):
        more = min(spare, len(block) - share)
        spare -= more
        lines = [*_cut(block, share + more, width), *(gap if lines else []), *lines]
    return lines


def whole_exchange(exchange: Exchange, palette: Palette, width: int) -> list[Line]:
    prompt = _prompt_lines(exchange, safe(exchange.prompt.strip()), palette, width)
    return [*_banded(prompt, palette, width), *_reply_lines(exchange, palette, width)]


def _short_lines(exchange: Exchange, palette: Palette, width: int) -> Iterator[Line]:
    text = safe_line(exchange.prompt, (_PROMPT_LINES + 1) * width)
    prompt = _cut(_prompt_lines(exchange, text, palette, width), _PROMPT_LINES, width)
    yield from _banded(prompt, palette, width)
    yield from (line for line in _reply_lines(exchange, palette, width) if plain(line).strip())


def _prompt_lines(exchange: Exchange, text: str, palette: Palette, width: int) -> list[Line]:
    label = Segment(f"{exchange.label} ", palette.accent + palette.bold)
    style = palette.reason(exchange.reason) if exchange.reason else palette.bold
    return wrap([label, Segment(text, style)], width)


def _banded(lines: list[Line], palette: Palette, width: int) -> list[Line]:
    return [styled(fit(line, width), palette.panel) for line in lines]


def _reply_lines(exchange: Exchange, palette: Palette, width: int) -> Iterator[Line]:
    if exchange.reply:
        from grokview.render.markdown import markdown_pieces

        for piece in markdown_pieces(exchange.reply, palette):
            yield from piece.draw(width)
    if exchange.last_call:
        yield fit([Segment(f"▸ {safe_line(exchange.last_call)}", palette.muted)], width)


def _cut(lines: list[Line], most: int, width: int) -> list[Line]:
    """Return the first lines, the last of them with an ellipsis if any are left out."""
    if len(lines) <= most:
        return lines
    *kept, last = lines[:most]
    unpadded = Segment.adjust_line_length(last, cell_len(plain(last).rstrip()))
    return [*kept, fit([*unpadded, Segment(" …")], width)]
