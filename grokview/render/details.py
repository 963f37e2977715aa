"""The facts about a session, and its relatives."""

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, Piece, indented, spread, wrap_text
from grokview.render.palette import Palette
from grokview.render.pieces import BLANK, text_pieces
from grokview.render.safe import safe_line
from grokview.store.model.details import Details, Relative
from grokview.store.model.session import Session
from grokview.store.model.source import Traits
from grokview.store.model.usage import Usage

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


def details_pieces(details: Details, todos: str, traits: Traits, palette: Palette) -> list[Piece]:
    pieces = [fact("usage", _totals(details.usage), palette)]
    if details.inherited_usage.turns:
        inherited = f"{_totals(details.inherited_usage)}, paid for by its parent"
        pieces.append(fact("inherited", inherited, palette))
    if details.family_size > 1:
        members = phrases.count(details.family_size, "session")
        total = f"{_totals(details.family_usage)}, in {members}, each turn counted once"
        pieces.append(fact("family", total, palette))
    pieces.append(fact("prompts", _prompts(details), palette))
    pieces += session_facts(details.session, traits, palette)
    pieces += _origin(details, palette)
    if todos:
        pieces += section("Todo list", palette) + text_pieces(todos)
    return pieces


def _prompts(details: Details) -> str:
    if not details.context_tokens:
        return f"{details.prompts:,}"
    return f"{details.prompts:,} · {phrases.tokens(details.context_tokens)} context"


def _origin(details: Details, palette: Palette) -> list[Piece]:
    session = details.session
    if not session.parent_id:
        return []
    relation = "spawned by" if session.is_subagent else "fork of"
    parent = f"{session.parent_id}, which has gone"
    if details.ancestors:
        parent = f"{details.ancestors[0].title} ({details.ancestors[0].id})"
    pieces = [fact(relation, parent, palette)]
    if details.inherited_prompts is not None:
        pieces.append(fact("forked at", f"#{details.inherited_prompts}", palette))
    return pieces


def relative_line(relative: Relative, palette: Palette, width: int) -> Line:
    session = relative.session
    relation = Segment(relative.relation.ljust(_NAME_WIDTH), palette.accent)
    age = Segment(phrases.age(session.updated_at), palette.muted)
    return spread([relation, Segment(safe_line(session.title))], [age], width)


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
