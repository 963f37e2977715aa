"""The pane that says what the selected file's choice does, above the diff that it would write."""

from collections.abc import Callable

from rich.cells import cell_len
from rich.segment import Segment
from textual.containers import Vertical

from grokview.render.changes import Explanation
from grokview.render.diffs.files import file_stat, path_within
from grokview.render.lines import Line, Piece, fit, indented, width_of, wrap_text
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.render.safe import safe_path
from grokview.store.model.diffs import FileDiff
from grokview.widgets.bars import Panel
from grokview.widgets.canvas import text_width
from grokview.widgets.diff_pager import DiffPager
from grokview.widgets.pane import Pane

_TITLE_MARGIN = 14  # cells of the top edge that the path leaves to the diffstat
_ROW_MARGIN = 19  # cells of a file's row that are not its path
_FEWEST_DIFF_ROWS = 2
_ROOMY_ROWS = 12  # from which each sentence has its own line, and a blank one follows


class ChoicePane(Pane):
    DEFAULT_CSS = "ChoicePane DiffPager { height: 1fr; }"

    def __init__(self, key_for_the_rest: str) -> None:
        self.diff = DiffPager(lambda _palette, _width, _most: [], self._has_focus, "diff")
        self.diff.is_coloured = True
        self._words = Panel(self._paint_words, "explanation")
        super().__init__(
            Vertical(self._words, self.diff), self._paint_title, "diff-pane", self._paint_stat
        )
        self.explanation: Callable[[Palette], Explanation] = lambda _palette: Explanation([])
        self._key_for_the_rest = key_for_the_rest
        self._path = ""
        self._width = 0  # within the frame, as are the rows
        self._rows = 0

    def show(
        self, path: str, explanation: Callable[[Palette], Explanation], diff: FileDiff | str
    ) -> None:
        """Show a diff at its first change, or the words that say why there is none."""
        self._path = safe_path(path)
        self.explanation = explanation
        if isinstance(diff, str):
            self.diff.show_message(lambda palette: text_pieces(diff, palette.muted))
        elif diff is not self.diff.file:
            self.diff.show_file(diff)
        self.fit_into(self._width, self._rows)

    def fit_into(self, width: int, rows: int) -> None:
        self._width = width
        self._rows = rows
        needed = len(self._lines(self.palette, width))
        if rows >= _ROOMY_ROWS:
            needed += 1
        self._words.styles.height = max(1, min(needed, rows - _FEWEST_DIFF_ROWS))

    def _has_focus(self) -> bool:
        return self.is_in_focus

    def _title_room(self) -> int:
        return max(_TITLE_MARGIN, self._width - _TITLE_MARGIN)

    def _lines(self, palette: Palette, width: int) -> list[Line]:
        """Return the explanation and, if there is room, a path that no pane shows whole."""
        width = text_width(width)
        room = self._rows - _FEWEST_DIFF_ROWS
        explanation = self.explanation(palette)
        lines = _drawn(explanation.pieces(is_packed=self._rows < _ROOMY_ROWS), width)
        if len(lines) > room:  # what will happen comes first, since the file's row says why
            sentences = explanation.sentences
            effect_first = sentences[1:2] + sentences[:1] + sentences[2:]
            pieces = explanation._replace(sentences=effect_first).pieces(is_packed=True)
            lines = _drawn(pieces, width)
        if cell_len(self._path) > self.app.size.width - _ROW_MARGIN:
            path = wrap_text(self._path, width, palette.muted)
            if len(lines) + len(path) <= room:
                lines += path
        return indented(lines, [Segment(" ")])

    def _paint_words(self, palette: Palette, width: int, height: int) -> list[Line]:
        lines = self._lines(palette, width)
        if len(lines) > height:
            more = [Segment(f" {self._key_for_the_rest} shows the rest ", palette.caution)]
            last = [*lines[height - 1], Segment(" …")]
            lines[height - 1] = [*fit(last, width - width_of(more)), *more]
        return lines

    def _paint_title(self, _palette: Palette) -> Line:
        return [Segment(path_within(self._path, self._title_room()))]

    def _paint_stat(self, palette: Palette) -> Line:
        return file_stat(self.diff.file, palette) if self.diff.file else []


def _drawn(pieces: list[Piece], width: int) -> list[Line]:
    return [line for piece in pieces for line in piece.draw(width)]
