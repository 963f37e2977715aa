"""The timeline's two panes: what they draw, and how each follows the other."""

from rich.segment import Segment

from grokview.render.entries import EntryPainter, Setting
from grokview.render.labels import author_of
from grokview.render.lines import Line, Piece
from grokview.render.outline import timeline_title
from grokview.render.palette import Palette
from grokview.screens.base import AnyScreen
from grokview.screens.conversation.sections import ConversationSections
from grokview.screens.keymap import Action
from grokview.store.model.conversation import Turn
from grokview.store.model.diffs import Diffstat
from grokview.store.model.entries import Compaction, Entry
from grokview.widgets.flow import Place
from grokview.widgets.outline import PromptOutline
from grokview.widgets.pane import Caption, Pane, Panes
from grokview.widgets.timeline import Timeline

_OUTLINE_FROM = 100  # columns; with fewer, it is hidden until it is asked for


class ConversationView:
    def __init__(self, screen: AnyScreen, sections: ConversationSections, remark: Caption) -> None:
        """The timeline's frame shows `remark` beside its title."""
        self._screen = screen
        self.sections = sections
        self.stats: dict[int, Diffstat | None] = {}  # by the turn's position, as they become known
        self._wants_outline: bool | None = None  # None leaves it to the width
        self._led_to: Place | None = None  # where the outline last put the timeline's cursor
        self._framed_for: object = None  # most moves change nothing in the frame
        self.timeline = Timeline(sections, self._paint, sections.folds.is_open, "timeline")
        self.timeline.setting_of = self._setting_of
        self.outline = PromptOutline(self._inherited_prompts, self.stats)
        self.outline.report_move = self._follow_outline
        self.outline_pane = Pane(self.outline, "Prompts", "outline-pane")
        self.timeline_pane = Pane(
            self.timeline, self._title, "timeline-pane", remark=remark, footnote=self._footnote
        )
        self.panes = Panes(self.timeline_pane, self.outline_pane, on_change=screen.key_bar.redraw)
        self.fit_to(screen.app.size.width)

    @property
    def section(self) -> int:
        """The section of the timeline's cursor."""
        cursor = self.timeline.cursor
        return cursor.section if cursor else 0

    def visible_prompts(self) -> list[Turn]:
        """Return the prompts of which either pane shows anything, the timeline's first."""
        parts = self.sections.parts
        shown = [parts[at] for at in self.timeline.visible_sections() if at < len(parts)]
        turns = [part for part in reversed(shown) if isinstance(part, Turn)]
        if self.outline_pane.display:
            turns += [turn for turn in self.outline.visible_prompts() if turn not in turns]
        return [turn for turn in turns if turn.is_prompt and turn.branch is None]

    def show_changes(self) -> None:
        """Catch up with a change in the conversation or in a filter."""
        self.sections.update()
        self.timeline.redraw()
        self._framed_for = None
        self.follow_timeline()
        self.outline.redraw()

    def show_stat(self, turn: Turn, stat: Diffstat | None) -> None:
        if stat != self.stats.get(turn.position):
            self.stats[turn.position] = stat
            self.outline.redraw()
            self.timeline.redraw()

    # The outline

    def fit_to(self, width: int) -> None:
        is_shown = width >= _OUTLINE_FROM if self._wants_outline is None else self._wants_outline
        self.outline_pane.display = is_shown
        if not is_shown:
            self.panes.focus(self.timeline_pane)

    def toggle_outline(self) -> None:
        self._wants_outline = not self.outline_pane.display
        self.fit_to(self._screen.size.width)

    def step_focus(self, direction: int) -> None:
        """Move the focus to the other pane. A hidden outline is shown for that."""
        if not self.outline_pane.display:
            self.toggle_outline()
        self.follow_timeline()  # the next key may come before the news of the last move
        self.panes.step(direction)

    def _inherited_prompts(self) -> int | None:
        conversation = self.sections.conversation
        return None if conversation.is_provisional else conversation.inherited_prompts()

    def follow_timeline(self) -> None:
        """Bring the outline and the title into step with the timeline's cursor."""
        cursor = self.timeline.cursor
        # Following would take the outline's cursor off a compaction or a fork, and so trap it.
        is_led = cursor == self._led_to and self.outline.lists(self.sections.parts)
        if not is_led:
            self._led_to = None
            self.outline.follow(self.sections.parts, cursor.section if cursor else 0)
        framed_for = (self.section, self.timeline.following)
        if framed_for != self._framed_for:
            self._framed_for = framed_for
            self.timeline_pane.redraw()

    def _follow_outline(self) -> None:
        mark = self.outline.selected
        place = self.timeline.flow.nearest(Place(mark.section, 0)) if mark else None
        if mark is None or place is None:
            return
        if isinstance(mark.subject, Compaction):
            positions = [entry.position for entry in self.sections.entries(place.section)]
            if mark.subject.position in positions:
                place = place._replace(entry=positions.index(mark.subject.position))
        self._led_to = place
        self.timeline.go_to(place, at_top=True)

    # The timeline

    def go_to_entry(self, section: int, key: str) -> None:
        """Unfold an entry, and put it at the top."""
        if place := self.sections.reveal(section, key):
            self.timeline.go_to(place, at_top=True)

    def go_to_prompt(self, direction: int) -> None:
        flow = self.timeline.flow
        cursor = self.timeline.cursor
        places = flow.entries_from(cursor, direction) if cursor else []
        prompt = next((place for place in places if flow.entry(place).starts_turn), None)
        if prompt:
            self.timeline.go_to(prompt, at_top=True)
        elif direction > 0:
            self.timeline.go_to_end()
        else:
            self.timeline.go_to_start()
        self.follow_timeline()

    def unfolded(self, entry: Entry) -> list[Piece]:
        """Return all that an entry can show, whether or not it is on screen."""
        return self._painter(self.timeline.palette)(entry, True)

    def _paint(self, entry: Entry, is_open: bool, palette: Palette) -> list[Piece]:
        return self._painter(palette)(entry, is_open, self._setting_of(entry))

    def _painter(self, palette: Palette) -> EntryPainter:
        return EntryPainter(
            palette,
            author=author_of(self.sections.conversation.session.is_subagent),
            open_key=self._screen.keymap.name(Action.OPEN),
            fork_key=self._screen.keymap.name(Action.FORK),
            side_by_side=self.timeline.flow.is_wide,
        )

    def _setting_of(self, entry: Entry) -> Setting | None:
        setting = self.sections.settings.get(entry.key)
        if setting and setting.figures and not entry.abandoned:
            stat = self.stats.get(setting.figures.position)
            return setting._replace(figures=setting.figures._replace(stat=stat))
        return setting

    def _title(self, palette: Palette) -> Line:
        return timeline_title(self.sections.parts[self.section], palette)

    def _footnote(self, palette: Palette) -> Line:
        """Say what is out of view, with the keys that show it."""
        name = self._screen.keymap.name
        notes = []
        hidden = [] if self.sections.show_synthetic else [name(Action.SYNTHETIC)]
        if not self.sections.show_thoughts:
            hidden.append(name(Action.THOUGHTS))
        if hidden:
            notes.append(f"some items are hidden ({', '.join(hidden)})")
        if self.sections.conversation.is_running and not self.timeline.following:
            notes.append(f"{name(Action.BOTTOM)} follows")
        return [Segment(" · ".join(notes), palette.muted)]
