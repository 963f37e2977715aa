"""What stays under a diff: what cannot be seen, and what changed the file."""

from collections.abc import Sequence

from rich.segment import Segment

from grokview.render.lines import Line, Piece, indented, wrap_text
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.render.safe import safe, safe_line
from grokview.store.model.diffs import FileDiff, Step

_LONGEST_AUTHORS = 1000  # characters
_MOST_AUTHOR_LINES = 2
_EDITS = "edits"


def file_caveats(file: FileDiff | None) -> list[str]:
    if file and file.mixed:
        return ["Mixed: here the agent's changes cannot be told from others'."]
    return []


def authors(steps: Sequence[Step], with_prompts: bool) -> list[str]:
    """Return a phrase for each command and subagent, and one for all the plain edits."""
    prompts_of: dict[str, list[str]] = {}
    for step in steps:
        what = step.command or _EDITS
        if step.subagent_id:
            what = f"a subagent's {step.command}" if step.command else "a subagent"
        prompts_of.setdefault(what, []).append(f"#{step.prompt_index}")
    if with_prompts:
        return [f"{what} in {', '.join(dict.fromkeys(ids))}" for what, ids in prompts_of.items()]
    return [] if list(prompts_of) == [_EDITS] else list(prompts_of)


def footer_lines(
    caveats: Sequence[str], by: Sequence[str], key: str, palette: Palette, width: int, most: int
) -> list[Line]:
    """Return at most `most` lines under a rule. `key` is the one that shows them in full."""
    lines: list[Line] = []
    for caveat in caveats[:most]:
        wrapped = wrap_text(safe(caveat), width - len("! "), palette.caution)
        lines += indented(wrapped, [Segment("! ", palette.caution)], [Segment("  ")])
    named = safe_line(" · ".join(by), _LONGEST_AUTHORS)
    wrapped = wrap_text(named, width - len("by: ")) if by else []
    by_lines = indented(wrapped, [Segment("by: ", palette.muted)], [Segment("    ")])
    if not lines and not by_lines:
        return []
    # The caveats come first, but leave one line to the authors.
    shown = lines[: max(1, most - 1 if by else most)]
    shown += by_lines[: max(1, min(_MOST_AUTHOR_LINES, most - len(shown)))]
    is_cut = len(shown) < len(lines) + len(by_lines) or len(caveats) > most
    more = f" {key} shows the rest " if is_cut else ""
    rule = [Segment("─" * (width - len(more)), palette.faint), Segment(more, palette.caution)]
    return [rule, *shown]


def in_full(caveats: Sequence[str], by: Sequence[str], palette: Palette) -> list[Piece]:
    pieces = []
    for caveat in caveats:
        pieces += text_pieces(f"! {caveat}", palette.caution)
    for author in by:
        pieces += text_pieces(f"by: {author}")
    return pieces
