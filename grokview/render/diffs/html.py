"""A call's edits in the HTML export."""

from collections.abc import Iterator
from html import escape

from grokview.render.diffs.calls import edit_title
from grokview.render.diffs.edits import edit_comparisons
from grokview.render.diffs.rows import GAP, SIGNS, Row
from grokview.render.diffs.tokens import Token
from grokview.store.model.entries import Diff

_LARGEST_COLOURED = 100_000  # in characters; colouring more would take seconds


def edit_html(diffs: list[Diff]) -> Iterator[str]:
    for diff in diffs:
        if title := edit_title(diff, diffs):
            yield f"<p><code>{escape(title)}</code></p>"
        comparisons = edit_comparisons(diff)
        digits = max(comparison.digits for comparison in comparisons)
        coloured = len(diff.new) <= _LARGEST_COLOURED and len(diff.old) <= _LARGEST_COLOURED
        yield "<pre>"
        for number, comparison in enumerate(comparisons):
            if number:
                yield _row(GAP, digits)
            yield "".join(_row(row, digits) for row in comparison.all_rows(coloured))
        yield "</pre>"


def _row(row: Row, digits: int) -> str:
    margin = SIGNS[row.kind]
    if digits:
        margin = f"{row.old_number or '':>{digits}} {row.new_number or '':>{digits}} {margin}"
    code = "".join(_token(token, "del" if row.kind == "removed" else "ins") for token in row.tokens)
    return (
        f'<span class="row {row.kind}"><span class="margin muted">{margin} </span>'
        f"<span>{code}</span></span>"
    )


def _token(token: Token, changed_tag: str) -> str:
    text = escape(token.text)
    if token.hue:
        text = f'<span class="{token.hue}">{text}</span>'
    return f"<{changed_tag}>{text}</{changed_tag}>" if token.is_changed else text
