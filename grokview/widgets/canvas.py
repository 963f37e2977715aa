"""The base of every widget here: it makes one screenful of lines, and repaints what changed."""

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from grokview.render.lines import Line, fit, styled
from grokview.render.palette import Depth, Palette, palette_for

_WHEEL_ROWS = 3
_CACHED_STRIPS = 600
_PAGE_OVERLAP = 2  # rows that stay on screen when a page is turned
_TEXT_MARGINS = 3  # cells beside scrolling text, the scrollbar's included
_NARROWEST_TEXT = 8
_NARROWEST = 8  # a narrower widget draws this width, and shows what fits of it


def palette_of(app: App[object], highlights: bool = True) -> Palette:
    dark = app.current_theme.dark
    foreground = _theme_colour(app, "foreground", "#e0e0e0" if dark else "#1f1f1f")
    background = _theme_colour(app, "background", "#121212" if dark else "#f5f5f5")
    return palette_for(dark, foreground, background, highlights, _depth_of(app))


def _depth_of(app: App[object]) -> Depth:
    system = app.console.color_system
    if app.no_color or system == "standard":
        return "few"
    return "256" if system == "256" else "full"


def _theme_colour(app: App[object], name: str, default: str) -> str:
    """Return a colour of the theme without its opacity, or `default` if it is not given as RGB."""
    colour = app.theme_variables.get(name, "")
    return colour[: len("#rrggbb")] if colour.startswith("#") else default


def text_width(width: int) -> int:
    """Return how much of a scrolling widget's width is left for its text."""
    return max(_NARROWEST_TEXT, width - _TEXT_MARGINS)


def _regions_of(rows: list[int], width: int) -> list[Region]:
    """Return one region for each run of neighbouring rows, since Textual works on each in turn."""
    regions: list[Region] = []
    for y in rows:
        if regions and regions[-1].bottom == y:
            regions[-1] = regions[-1].grow((0, 0, 1, 0))
        else:
            regions.append(Region(0, y, width, 1))
    return regions


class Canvas(Widget):
    """A widget whose subclass gives all its lines at once, from `draw`."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._frame: list[Line] = []
        self._strips: dict[tuple[Segment, ...], Strip] = {}  # by content, so scrolling reuses them
        self._frame_strips: dict[int, Strip] = {}  # by row, for a frame that others paint over
        self._drawn_for: tuple[Size, Palette] | None = None

    @property
    def palette(self) -> Palette:
        return palette_of(self.app)

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    async def on_event(self, event: events.Event) -> None:
        """Drop a click that was still queued when its screen closed, or another opened over it."""
        if isinstance(event, events.Click) and not (self.is_attached and self.screen.is_active):
            return
        await super().on_event(event)

    def redraw(self) -> None:
        """Draw again, and repaint only the lines that came out differently."""
        if not self.is_attached or not self.size.area:
            return
        old_frame = self._frame
        was_drawn_for = self._drawn_for
        self._make_frame()
        if was_drawn_for != self._drawn_for:
            self.refresh()
            return
        changed = [y for y, line in enumerate(self._frame) if line != old_frame[y]]
        if changed:
            self.refresh(*_regions_of(changed, self.size.width))

    def _make_frame(self) -> None:
        size = self.size
        drawn_for = (size, self.palette)
        if drawn_for != self._drawn_for or len(self._strips) > _CACHED_STRIPS:
            self._strips.clear()
        self._drawn_for = drawn_for
        self._frame_strips.clear()
        lines = self.draw(max(size.width, _NARROWEST), max(size.height, 1))[: size.height]
        self._frame = lines + [[]] * (size.height - len(lines))

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_for != (self.size, self.palette):  # a paint can precede the resize event
            self._make_frame()
        if self.styles.gutter.totals != (0, 0) or self.app.no_color:
            return super().render_lines(crop)
        # With no border to add and no colour to take out, Textual's pass would only cost time.
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        if y not in self._frame_strips:
            self._frame_strips[y] = self._strip_of(self._frame[y] if y < len(self._frame) else [])
        return self._frame_strips[y]

    def _strip_of(self, line: Line) -> Strip:
        key = tuple(line)
        strip = self._strips.get(key)
        if strip is None:
            width = self.size.width
            strip = Strip(styled(fit(line, width), self.base_style()), width)
            self._strips[key] = strip
        return strip

    def base_style(self) -> Style:
        return self.palette.base


class ScrollingCanvas(Canvas):
    """A canvas that answers the mouse, and has a scrollbar in its last column."""

    def scroll_rows(self, rows: int) -> None:
        raise NotImplementedError

    def jump_to_share(self, share: float) -> None:
        """Scroll to a position from 0, the start, to 1, the end."""
        raise NotImplementedError

    def clicked(self, x: int, y: int, times: int) -> None:
        raise NotImplementedError

    def turn_page(self, pages: int) -> None:
        self.scroll_rows(pages * max(1, self.size.height - _PAGE_OVERLAP))

    def with_scrollbar(self, lines: list[Line], start: float, share: float) -> list[Line]:
        """Add the scrollbar. `start` of the whole is above the screen, and `share` is on it."""
        width, height = self.size
        if share >= 1:
            return lines
        length = max(1, round(share * height))
        first = round(min(1.0, start / (1 - share)) * (height - length))
        thumb = Segment("▐", self.palette.faint)
        lines = lines + [[]] * (height - len(lines))
        return [
            [*fit(line, width - 1), thumb] if first <= y < first + length else line
            for y, line in enumerate(lines)
        ]

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_rows(-_WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        at = event.get_content_offset(self)
        if at and at.x == self.size.width - 1:
            self.capture_mouse()
            self._drag_scrollbar_to(at.y)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self._drag_scrollbar_to(event.get_content_offset_capture(self).y)

    def _drag_scrollbar_to(self, y: int) -> None:
        share = y / max(1, self.size.height - 1)
        self.jump_to_share(min(1.0, max(0.0, share)))

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at and at.x < self.size.width - 1:
            self.clicked(at.x, at.y, event.chain)
