"""A rewind's files: each as a row, and what its choice would write."""

from rich.segment import Segment

from grokview.render.diff import Row, content_rows, diff_pieces, tally
from grokview.render.entries import BLANK, text_pieces
from grokview.render.lines import Line, Piece, fit, spread, width_of
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.store.travel.changes import REASONS, Choice, FileChange

_EFFECTS = {
    "keep": "It will be left as it is.",
    "merge": "It will be merged: grok's changes come out, and yours stay.",
    "overwrite": "It will be overwritten: your changes go too. u brings them back.",
    "restore": "It will be restored.",
    "delete": "It will be deleted, since it did not exist then.",
}
_CHANGED_AGAIN = "it has changed again since the rewind"


def change_rows(file: FileChange, choice: Choice) -> list[Row]:
    """For a file that is left, what the gentlest other choice would write."""
    return content_rows(file.current, file.outcomes[_compared(file, choice)])


def _compared(file: FileChange, choice: Choice) -> Choice:
    others: tuple[Choice, ...] = ("merge", "overwrite") if choice == "keep" else ()
    return next((other for other in others if other in file.outcomes), choice)


def file_line(
    file: FileChange, choice: Choice, rows: list[Row], palette: Palette, width: int
) -> Line:
    action = "leave as is" if choice == "keep" else file.action(choice)
    tone = {"leave as is": palette.muted, "overwrite": palette.bad}.get(action, palette.good)
    detail = tally(rows, palette) if rows and choice != "keep" else []
    if file.reason:
        detail = [Segment(file.reason, palette.caution)]
    right = [*(fit(detail, 23) if width >= 50 else []), Segment(f"{action:<11}", tone)]
    mark = Segment("! ", palette.caution) if file.reason else Segment("✓ ", palette.good)
    path, room = safe_line(file.path), max(8, width - width_of(right) - 3)
    name = path if len(path) <= room else f"…{path[1 - room :]}"  # its end tells the most
    return spread([mark, Segment(name)], right, width)


def change_pieces(
    file: FileChange, choice: Choice, rows: list[Row], undoing: bool, palette: Palette
) -> list[Piece]:
    why = REASONS[file.reason] if file.reason else "only grok changed it"
    if undoing:
        why = _CHANGED_AGAIN if file.reason else "it is as the rewind left it"
    tone = palette.caution if file.reason else None
    pieces = text_pieces(f"{safe_line(file.path)}: {why}.", tone)
    effect = _EFFECTS[file.action(choice)]
    if file.reason and choice == "overwrite" and file.outcomes[choice] is None:
        effect = "It will be deleted, with your changes. u brings them back."
    keys = [
        f"{name[0]} {name}s"
        for name in ("merge", "overwrite")
        if name in file.outcomes and name != choice
    ]
    if file.reason and keys:
        effect += f" ({', '.join(keys)})"
    pieces += text_pieces(effect, palette.muted)
    if (compared := _compared(file, choice)) != choice:
        pieces += [
            BLANK,
            *text_pieces(f"To {file.action(compared)} it would do this:", palette.caution),
        ]
    if any(b"\0" in (content or b"") for content in (file.current, file.outcomes[compared])):
        return [*pieces, BLANK, *text_pieces("A binary file.", palette.muted)]
    return [*pieces, BLANK, *diff_pieces(rows, palette)]
