"""Diffs as the tests look at them."""

from grokview.render.diffs.files import file_view
from grokview.render.lines import plain
from grokview.render.palette import palette_for
from grokview.store.model.changes import FileState
from grokview.store.model.diffs import FileDiff

PALETTE = palette_for(True, "#e0e0e0", "#121212")


def changed(old, new, path="a.txt", **facts):
    """Each side is a text, bytes, None or a `FileState`."""
    return FileDiff(path, state(old), state(new), **facts)


def state(side):
    if isinstance(side, FileState):
        return side
    return FileState(side.encode() if isinstance(side, str) else side)


def drawn(pieces, width=80):
    return [line for piece in pieces for line in piece.draw(width)]


def texts(pieces, width=80):
    return [plain(line).rstrip() for line in drawn(pieces, width)]


def shown(file, width=80, side_by_side=False):
    return texts(file_view(file, PALETTE, side_by_side).pieces, width)


def marks(file, palette=PALETTE):
    """Return the marked text of each line that has any."""
    styles = (palette.removed.word, palette.added.word)
    found = []
    for line in drawn(file_view(file, palette).pieces, 200):
        runs = "".join(text if style in styles else "\0" for text, style, _ in line).split("\0")
        if any(runs):
            found.append([run for run in runs if run])
    return found
