"""The timeline's keys that fold, unfold and hide."""

from grokview.screens.base import Handlers, SessionScreen
from grokview.screens.conversation.folds import can_fold
from grokview.screens.conversation.view import ConversationView
from grokview.screens.keymap import Action
from grokview.screens.places import Spot


class FoldingKeys:
    def __init__(self, screen: SessionScreen, view: ConversationView) -> None:
        self._screen = screen
        self._view = view
        self._sections = view.sections
        self._timeline = view.timeline

    def handlers(self) -> Handlers:
        return {
            Action.OPEN: self.fold_or_open,
            Action.FOLD: self.fold_or_open,
            Action.UNFOLD: self._fold_turn,
            Action.SYNTHETIC: self._toggle_synthetic,
            Action.THOUGHTS: self._toggle_thoughts,
        }

    def fold_or_open(self) -> None:
        timeline = self._timeline
        cursor = timeline.cursor
        entry = timeline.selected
        if cursor is None or entry is None or not can_fold(entry):
            self._screen.tell("There is nothing here to fold.")
        elif entry.subagent:
            self._open_subagent(entry.subagent.session_id)
        else:
            timeline.hold()
            self._sections.toggle(entry)
            place = self._sections.place_of(cursor.section, entry.key) or cursor
            timeline.go_to(place, through=self._sections.last_under(place))

    def _open_subagent(self, session_id: str) -> None:
        if subagent := self._screen.store.relative(self._sections.conversation.session, session_id):
            self._screen.context.navigator.open_timeline(Spot(subagent))
        else:
            self._screen.tell("The subagent's session is not on disk.", "warning")

    def _fold_turn(self) -> None:
        timeline = self._timeline
        cursor = timeline.cursor
        entry = timeline.selected
        if cursor is None or entry is None or entry.kind == "branch":
            self.fold_or_open()
        elif not any(map(can_fold, self._sections.entries(cursor.section))):
            self._screen.tell("There is nothing here to fold.")
        else:
            timeline.hold()
            self._sections.toggle_section(cursor.section)
            timeline.go_to(self._sections.place_of(cursor.section, entry.key) or cursor.start)

    def _toggle_synthetic(self) -> None:
        self._sections.show_synthetic = not self._sections.show_synthetic
        self._show_filter("Synthetic items", self._sections.show_synthetic)

    def _toggle_thoughts(self) -> None:
        self._sections.show_thoughts = not self._sections.show_thoughts
        self._show_filter("Thoughts", self._sections.show_thoughts)

    def _show_filter(self, what: str, is_shown: bool) -> None:
        self._timeline.drop_selection()
        self._timeline.current_match = None
        self._view.show_changes()
        state = "shown" if is_shown else "hidden"
        self._screen.tell(f"{what} are {state}.")
