"""What the changes screen's keys do to the choice of prompts."""

from grokview.screens.changes.diff_screen import DiffScreen
from grokview.screens.changes.following import MOST_PROMPTS_SUMMED, ScopeFollower
from grokview.screens.changes.prompts import PromptList
from grokview.screens.changes.scopes import ALL, Scope, one_prompt
from grokview.screens.keymap import Action
from grokview.screens.places import Spot
from grokview.widgets.pane import Pane


class PromptChooser:
    def __init__(
        self, screen: DiffScreen, prompts: PromptList, pane: Pane, scopes: ScopeFollower
    ) -> None:
        self._screen = screen
        self._prompts = prompts
        self._pane = pane
        self._scopes = scopes
        self._last_prompt: int | None = None  # that the cursor was on

    async def go_to(self, spot: Spot) -> None:
        """Choose the spot's prompt and file, or else all prompts if they are few."""
        screen = self._screen
        if spot.path:
            screen.choose_path(spot.path)
            screen.panes.focus(screen.files_pane)
        count = len(self._prompts.turns)
        if spot.prompt_index is not None:
            self.choose(one_prompt(spot.prompt_index))
        else:
            self.choose(ALL if spot.path or count <= MOST_PROMPTS_SUMMED else one_prompt(count - 1))
        await screen.is_shown.wait()
        for number, file in enumerate(screen.changes.files):
            if spot.call_id and any(step.call_id == spot.call_id for step in file.steps):
                screen.files.select(number)
                screen.file_chosen()
                return

    def choose(self, row: Scope) -> None:
        self._prompts.go_to(row)
        self.show_choice()

    def show_choice(self) -> None:
        row = self._prompts.selected
        if row and row.kind != "all":
            self._last_prompt = row.first
        shown = self._scopes.shown
        self._scopes.show_chosen()
        if self._scopes.shown == shown:  # else all has just been drawn
            self._screen.redraw()

    def step(self, direction: int) -> None:
        row = self._prompts.selected
        count = len(self._prompts.turns)
        if row is None:
            self._screen.tell("There are no prompts yet.")
            return
        if row.kind == "all":
            wanted = 0 if direction > 0 else count - 1
        elif row.is_by_others and direction > 0:
            wanted = row.first
        else:
            wanted = row.first + direction
        if 0 <= wanted < count:
            self.choose(one_prompt(wanted))
        else:
            self._screen.tell(
                f"There is no {'later' if direction > 0 else 'earlier'} prompt.", seconds=2
            )

    def toggle_all(self) -> None:
        self._prompts.range_start = None
        if self._prompts.selected != ALL:
            self.choose(ALL)
        elif self._last_prompt is not None:
            self.choose(one_prompt(self._last_prompt))
        else:
            key = self._screen.keymap.name(Action.NEXT_PROMPT)
            self._screen.tell(f"These are all the prompts together. {key} shows one at a time.")

    def toggle_range(self) -> None:
        row = self._prompts.selected
        if self._prompts.range_start is not None:
            self._prompts.range_start = None
        elif row and row.kind == "prompts":
            self._prompts.range_start = row.first
            self._screen.panes.focus(self._pane)
        else:
            self._screen.tell("A range begins at a prompt. Move to one first.")
        self.show_choice()
