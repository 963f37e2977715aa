"""A file's lines beside a gutter that says who wrote each run of them."""

from bisect import bisect_right

from rich.segment import Segment
from rich.style import Style

from grokview.render import phrases
from grokview.render.blame_text import number_label
from grokview.render.diffs.drawing import code_line
from grokview.render.diffs.source import Source
from grokview.render.lines import Line, fit
from grokview.render.palette import Hue, Palette
from grokview.render.safe import safe_line
from grokview.store.model.blame import Blame, BlamedLine, Writer

_HUES: tuple[Hue, ...] = ("blue", "green", "purple", "orange", "teal", "pink", "yellow")
# By whether a line is the first of its run, and whether it is the last.
_BRACKETS = {(True, True): "╶", (True, False): "╭", (False, False): "│", (False, True): "╰"}
_GUTTER_SHARE = 0.26  # of the width
_WIDEST_GUTTER = 34
_LONGEST_LINE = 1000  # characters; no screen shows more of one


class BlameView:
    """Making one takes a pass over the whole file. Drawing a line does not."""

    def __init__(self, blame: Blame) -> None:
        self.blame = blame
        text = "".join(f"{line.text[:_LONGEST_LINE]}\n" for line in blame.lines)
        self._source = Source(text, blame.path)
        turns = [line.writer.turn if line.writer else None for line in blame.lines]
        self._starts = [at for at, turn in enumerate(turns) if not at or turn != turns[at - 1]]
        written = dict.fromkeys(turn for turn in turns if turn)
        self._hues = {turn: _HUES[number % len(_HUES)] for number, turn in enumerate(written)}
        self.written_count = len(turns) - turns.count(None)
        self.prompt_count = len(written)

    def prepare(self, place: int) -> None:
        """Do the slow part of colouring, so that the first frame need not."""
        if self.blame.lines:
            self._source.coloured(max(0, min(place, len(self.blame.lines) - 1)))

    def run_from(self, place: int, direction: int) -> int | None:
        """Return where the next (or previous) run of an agent's lines begins. Places are from 0."""
        number = bisect_right(self._starts, place) - 1 + direction
        while 0 <= number < len(self._starts):
            if self.blame.lines[self._starts[number]].writer:
                return self._starts[number]
            number += direction
        return None

    def _starts_run(self, place: int) -> bool:
        is_past_the_end = place == len(self.blame.lines)
        return is_past_the_end or self._starts[bisect_right(self._starts, place) - 1] == place

    def row(self, line: BlamedLine, is_top: bool, palette: Palette, width: int) -> Line:
        """A run is labelled on its first line, and on the screen's."""
        place = line.line - 1
        gutter_width = min(_WIDEST_GUTTER, int(width * _GUTTER_SHARE))
        starts_run = self._starts_run(place)
        gutter: Line = []
        bar = Segment(" ")
        if writer := line.writer:
            hue = palette.colour(self._hues[writer.turn])
            bar = Segment(_BRACKETS[starts_run, self._starts_run(place + 1)], hue)
            if starts_run or is_top:
                gutter = _label(writer, hue, palette, gutter_width)
        digits = len(str(len(self.blame.lines)))
        number = Segment(f" {line.line:>{digits}} ", palette.muted)
        code = code_line(self._source, place, palette)
        return fit([bar, Segment(" "), *fit(gutter, gutter_width), number, *code], width)


def _label(writer: Writer, hue: Style, palette: Palette, width: int) -> Line:
    """The session's title comes first, since words after a number would read as that prompt's."""
    prompt = Segment(f" {number_label(writer)} ", hue + palette.bold)
    age = Segment(f"{phrases.age(writer.time):>3}", palette.muted)
    title = Segment(safe_line(writer.session.title), hue)
    return [*fit([title], width - len(prompt.text) - len(age.text)), prompt, age]
