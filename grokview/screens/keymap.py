"""The one table of actions and their keys.

The bindings, the key bar, help, the command palette, the manual's tables and every message that
names a key are made from it.
"""

from collections.abc import Mapping
from enum import Enum, Flag, auto
from typing import NamedTuple

from textual.binding import Binding
from textual.keys import _character_to_key

from grokview.widgets.bars import Hint


class Where(Flag):
    """The places in which a key can be pressed."""

    APP = auto()  # on any screen, ahead of that screen's own keys
    FIELD = auto()  # while a search is being typed
    PICKER = auto()
    TIMELINE = auto()
    MODEL_VIEW = auto()
    REWIND = auto()
    REVERT = auto()
    UNDO = auto()
    DIALOG = auto()
    DETAILS = auto()
    HELP = auto()
    CHANGES = auto()
    COMPARE = auto()
    BLAME = auto()
    EXPORT = auto()
    USAGE = auto()
    TRASH = auto()
    PROMPT = auto()  # while a prompt is being edited

    TYPING = FIELD | PROMPT  # here a key that types a character does only that
    SESSIONS = PICKER | TIMELINE
    CHOOSING = REWIND | REVERT
    PREVIEWS = REWIND | REVERT | UNDO
    READING = MODEL_VIEW | DETAILS | HELP
    DIFFS = CHANGES | COMPARE
    PANES = USAGE | DIFFS | BLAME
    LISTS = PICKER | TIMELINE | READING | DIALOG | EXPORT | TRASH | PANES


class Row(NamedTuple):
    keys: str  # the default keys, with spaces between
    descriptions: dict[Where, str]  # what it does, in each place that has it


class Action(Enum):
    """Everything that a key can do, in the order in which help lists it."""

    OPEN = Row(
        "enter",
        {
            Where.PICKER: "Open the session",
            Where.TIMELINE: "Open a subagent; else fold or unfold",
            Where.MODEL_VIEW: "Fold or unfold; from what fills it, go to those items",
            Where.DETAILS: "Open the turn, the file's diff or the relative",
            Where.CHANGES: "Go to the call that made this change, in the timeline",
            Where.COMPARE: "Open the attempt in focus where they parted; by default the second",
            Where.BLAME: "Open the turn that wrote this line",
            Where.USAGE: "Go to the row's sessions, or open the session",
        },
    )
    SEARCH = Row("/", {Where.PICKER: "Search everything that was said"})
    CONFIRM = Row(
        "y",
        {
            Where.REWIND: "Apply the rewind",
            Where.REVERT: "Apply the revert",
            Where.UNDO: "Apply the undo",
            Where.DIALOG: "Go ahead in spite of the warning",
        },
    )
    MODE_ALL = Row("1", {Where.REWIND: "Rewind the conversation and the files"})
    MODE_CONVERSATION = Row("2", {Where.REWIND: "Rewind the conversation only"})
    MODE_FILES = Row("3", {Where.REWIND: "Rewind the files only"})
    PREVIOUS_PROMPT = Row(
        "[",
        {
            Where.TIMELINE | Where.CHANGES: "Previous prompt",
            Where.REWIND: "Go one prompt further back",
            Where.BLAME: "Previous run of lines that a prompt wrote",
        },
    )
    NEXT_PROMPT = Row(
        "]",
        {
            Where.TIMELINE | Where.CHANGES: "Next prompt",
            Where.REWIND: "Go one prompt less far",
            Where.BLAME: "Next run of lines that a prompt wrote",
        },
    )
    ALL_PROMPTS = Row("a", {Where.CHANGES: "All prompts together, or back to the last one"})
    RANGE = Row("v", {Where.CHANGES: "Begin a range of prompts, or end it"})
    NEXT_HUNK = Row("n", {Where.DIFFS: "Next hunk, and then the next file"})
    PREVIOUS_HUNK = Row("N", {Where.DIFFS: "Previous hunk"})
    SIDE_BY_SIDE = Row("|", {Where.DIFFS: "Side by side, or one column"})
    REVERT = Row("x", {Where.CHANGES: "Revert the prompts, file or hunk in focus, after a preview"})
    BLAME = Row("b", {Where.CHANGES: "Blame the file: which prompt wrote each line"})
    SWAP = Row("s", {Where.COMPARE: "Swap the first and the second"})
    CHANGES = Row(
        "d",
        {
            Where.PICKER: "The session's changes; with two marked, compare them",
            Where.TIMELINE: "This prompt's changes",
            Where.BLAME: "The changes of the prompt that wrote this line",
        },
    )
    COMPARE = Row(
        "D", {Where.SESSIONS: "Compare a fork with its parent", Where.DIALOG: "Compare them"}
    )
    MARK = Row("m", {Where.PICKER: "Mark or unmark the session"})
    RENAME = Row("n", {Where.PICKER: "Rename the session, in grok too"})
    PIN = Row("p", {Where.PICKER: "Pin the session to the top, or unpin it"})
    RESTORE = Row("enter r u", {Where.TRASH: "Restore the session"})
    DELETE = Row(
        "x",
        {
            Where.PICKER: "Delete: move the session to the trash",
            Where.TRASH: "Destroy the session for good, after a question",
        },
    )
    TRASH = Row("T", {Where.PICKER: "The trash"})
    EMPTY_TRASH = Row("e X", {Where.TRASH: "Empty the trash, after a question"})
    REMOVE_WORKTREE = Row("w", {Where.TRASH: "Remove the session's worktree, if it holds no work"})
    LEAVE = Row(
        "space enter",
        {
            Where.CHOOSING: "Leave the file as it is, or take it back in",
            Where.UNDO: "Leave what has changed since, and bring back the rest",
            Where.EXPORT: "Leave this one visible, or mask it",
        },
    )
    MERGE = Row("m", {Where.CHOOSING: "Merge: take out grok's edits and keep the other changes"})
    OVERWRITE = Row(
        "o",
        {
            Where.REWIND: "Overwrite the file, or put back one that also changed",
            Where.REVERT: "Overwrite the file, and lose the later work in it",
        },
    )
    MERGE_ALL = Row("M", {Where.CHOOSING: "Merge every conflict that allows it"})
    OVERWRITE_ALL = Row("O", {Where.CHOOSING: "Overwrite every conflict that allows it"})
    REWIND = Row(
        "r",
        {
            Where.PICKER: "Rewind the last typed prompt, after a preview",
            Where.TIMELINE | Where.CHANGES: "Rewind to before this prompt, after a preview",
        },
    )
    RETRY = Row(
        "R",
        {
            Where.PICKER: "Retry the last typed prompt: edit it, rewind, and start grok",
            Where.TIMELINE | Where.CHANGES: "Retry this prompt: edit it, rewind, and start grok",
        },
    )
    FORK = Row(
        "f",
        {
            Where.PICKER: "Fork the whole session",
            Where.TIMELINE: "Fork through this turn, or revive this branch",
            Where.CHANGES: "Fork through this prompt",
            Where.REWIND: "Fork before this prompt instead",
            Where.UNDO: "Revive the old branch as a fork instead",
            Where.DIALOG: "Fork instead",
        },
    )
    WORKTREE = Row(
        "F",
        {
            Where.PICKER: "Fork it into a git worktree",
            Where.TIMELINE | Where.CHANGES: "The same, with the files, in a git worktree",
            Where.REWIND: "Fork before this prompt into a git worktree instead",
        },
    )
    WAITING = Row("w", {Where.PICKER: "Go to the next session that needs you, in any project"})
    SORT = Row(
        "s",
        {
            Where.PICKER: "Sort by activity, cost or size on disk",
            Where.MODEL_VIEW: "Sort the items by size, or in the order sent",
        },
    )
    USAGE = Row("$", {Where.PICKER: "Usage: cost and tokens, of every project"})
    GROUPING = Row("b", {Where.USAGE: "By day, project, model or session"})
    PERIOD = Row("p", {Where.USAGE: "All time, the last 30 days, this week or today"})
    SCOPE = Row("a", {Where.PICKER: "This project, or all"})
    FOLD = Row(
        "space",
        {
            Where.PICKER: "Fold or unfold a family",
            Where.TIMELINE: "Fold or unfold; open a subagent",
            Where.MODEL_VIEW: "Unfold: a pruned result in full, a summary with its segment",
        },
    )
    UNFOLD = Row("z", {Where.TIMELINE: "Unfold or fold the whole turn"})
    OUTLINE = Row("o", {Where.TIMELINE: "Show or hide the outline"})
    REMOTE = Row("ctrl+r", {Where.PICKER: "Add remote results to a search"})
    FIND = Row("/", {Where.TIMELINE: "Find"})
    NEXT_MATCH = Row("n", {Where.TIMELINE: "Next match"})
    PREVIOUS_MATCH = Row("N", {Where.TIMELINE: "Previous match"})
    SYNTHETIC = Row("s", {Where.TIMELINE: "Show or hide synthetic items"})
    THOUGHTS = Row("t", {Where.TIMELINE: "Show or hide thoughts"})
    MODEL_VIEW = Row(
        "v", {Where.TIMELINE: "The model's view", Where.MODEL_VIEW: "Back to the timeline"}
    )
    COPY = Row(
        "ctrl+y",
        {
            Where.PICKER: "Copy the session's id, or a prompt just dropped",
            Where.TIMELINE: "Copy this item, or a prompt just dropped",
            Where.MODEL_VIEW: "Copy this item",
            Where.DETAILS: "Copy the session's id",
            Where.DIFFS: "Copy the file's path",
            Where.DIALOG: "Copy the sentence for grok",
        },
    )
    DOWN = Row("down j", {Where.LISTS | Where.PREVIEWS: "Move down"})
    UP = Row("up k", {Where.LISTS | Where.PREVIEWS: "Move up"})
    PAGE_DOWN = Row("pagedown", {Where.LISTS: "Page down", Where.PREVIEWS: "Scroll the diff down"})
    PAGE_UP = Row("pageup", {Where.LISTS: "Page up", Where.PREVIEWS: "Scroll the diff up"})
    HALF_PAGE_DOWN = Row(
        "ctrl+d",
        {
            Where.DIFFS: "Scroll the diff down half a page",
            Where.USAGE | Where.BLAME | Where.SESSIONS | Where.PREVIEWS: "Half a page down",
            Where.READING: "Half a page down",
        },
    )
    HALF_PAGE_UP = Row(
        "ctrl+u",
        {
            Where.DIFFS: "Scroll the diff up half a page",
            Where.USAGE | Where.BLAME | Where.SESSIONS | Where.PREVIEWS: "Half a page up",
            Where.READING: "Half a page up",
        },
    )
    TOP = Row("g home", {Where.LISTS | Where.PREVIEWS: "Go to the top"})
    BOTTOM = Row("G end", {Where.LISTS | Where.PREVIEWS: "Go to the bottom"})
    NEXT_PANE = Row(
        "tab l right", {Where.PANES | Where.SESSIONS | Where.PREVIEWS | Where.READING: "Next pane"}
    )
    PREVIOUS_PANE = Row(
        "shift+tab h left",
        {Where.PANES | Where.SESSIONS | Where.PREVIEWS | Where.READING: "Previous pane"},
    )
    QUIT = Row(
        "q",
        {
            Where.PICKER: "Clear the search or the marks, or quit",
            Where.TIMELINE | Where.MODEL_VIEW | Where.PANES | Where.TRASH: "Quit",
            Where.PREVIEWS | Where.EXPORT: "Cancel",
            Where.DIALOG | Where.DETAILS | Where.HELP: "Close",
        },
    )
    CONTINUE = Row(
        "c",
        {
            Where.SESSIONS | Where.CHANGES: "Continue in grok",
            Where.COMPARE: "Continue the attempt in focus",
            Where.DIALOG: "Go on",
        },
    )
    UNDO = Row(
        "u", {Where.SESSIONS | Where.CHANGES: "Undo the last rewind or revert, after a preview"}
    )
    DETAILS = Row(
        "i",
        {
            Where.SESSIONS: "Details and cost",
            Where.DETAILS: "Close",
            Where.DIFFS: "Every warning and command in full",
            Where.PREVIEWS: "Every prompt, command and warning in full",
        },
    )
    CHECKPOINTS = Row(
        "C",
        {Where.REWIND | Where.DIALOG: "Turn on checkpoints, which record what commands change"},
    )
    EXPORT = Row("e", {Where.SESSIONS: "Export as Markdown or HTML"})
    EXPORT_MARKDOWN = Row("m", {Where.EXPORT: "Save as Markdown"})
    EXPORT_HTML = Row("h", {Where.EXPORT: "Save as HTML"})
    REDACT = Row("r", {Where.EXPORT: "Mask the secrets, or none"})
    BRIEF = Row("b", {Where.EXPORT: "Prompts and replies only, or everything"})
    EXPORT_RANGE = Row("p", {Where.EXPORT: "Choose the prompts"})
    HELP = Row(
        "?",
        {
            Where.SESSIONS | Where.MODEL_VIEW | Where.PREVIEWS | Where.PANES | Where.EXPORT: "Help",
            Where.DETAILS | Where.TRASH: "Help",
            Where.DIALOG | Where.HELP: "Close",
        },
    )
    PREVIEW = Row("enter", {Where.PROMPT: "Preview the rewind"})
    NEW_LINE = Row("ctrl+j shift+enter", {Where.PROMPT: "Begin a new line"})
    EDIT = Row(
        "ctrl+e",
        {
            Where.DIFFS: "Edit the file at this line, in $EDITOR",
            Where.BLAME: "Edit the file at this line",
            Where.PROMPT: "Edit the prompt in $EDITOR",
        },
    )
    RESTORE_PROMPT = Row("ctrl+r", {Where.PROMPT: "Bring back the original prompt"})
    BACK = Row(
        "esc",
        {
            Where.LISTS | Where.PREVIEWS: "Cancel slow work, or go back",
            Where.PROMPT: "Cancel, and keep the edit",
        },
    )

    SUBMIT = Row("enter", {Where.FIELD: "Open the selected result, or find the text"})
    STOP_TYPING = Row("tab", {Where.FIELD: "Return to the list, and keep the search"})
    CLEAR = Row("esc", {Where.FIELD: "Clear the search"})

    PALETTE = Row("ctrl+p", {Where.APP: "Command palette, with the themes"})
    EXIT = Row("ctrl+c ctrl+q", {Where.APP: "Quit"})

    @property
    def id(self) -> str:
        return self.name.lower()

    @property
    def setting(self) -> str:
        """The action's name in `config.toml`, such as `fork`."""
        return _SETTINGS.get(self, self.id)

    @classmethod
    def with_id(cls, action_id: str) -> "Action":
        return cls[action_id.upper()]

    @property
    def command(self) -> str:
        """The action as Textual runs it, from a binding or a click."""
        return f"app.perform({self.id!r})"


_SETTINGS = {
    Action.MERGE: "merge_file",
    Action.MERGE_ALL: "merge",
    Action.OVERWRITE: "overwrite_file",
    Action.OVERWRITE_ALL: "overwrite",
}


def actions_in(where: Where) -> dict[Action, str]:
    """Return the actions of one place, each with what it does there."""
    found = {}
    for action in Action:
        for places, description in action.value.descriptions.items():
            if where in places:
                found[action] = description
    return found


_ARROWS = {"up": "↑", "down": "↓"}
_ALSO_SENT_AS = {"ctrl+space": ["ctrl+@"], "ctrl+/": ["ctrl+underscore"]}


def is_typed(key: str) -> bool:
    """Return whether a text field takes the key as a character."""
    return len(key) == 1 or key == "space"


def textual_names(key: str) -> list[str]:
    """Return the names under which a key can arrive, which differ from terminal to terminal."""
    base_begins = key.rfind("+", 0, -1) + 1  # a plus sign at the end is the key itself
    base = key[base_begins:]
    base = _character_to_key(base) if len(base) == 1 else base.replace("esc", "escape")
    return [key[:base_begins] + base, *_ALSO_SENT_AS.get(key, ())]


class Keymap:
    """The keys in force: those of the table, except for the actions in `rebound`."""

    def __init__(self, rebound: Mapping[Action, str] | None = None) -> None:
        self._keys = {action: action.value.keys.split() for action in Action}
        for action, keys in (rebound or {}).items():
            self._keys[action] = keys.split()

    def within(self, where: Where) -> "Keymap":
        """Return the keymap of one place.

        Where text is typed, an action whose keys would all be typed has its default ones.
        """
        if where not in Where.TYPING:
            return self
        rebound = {action: " ".join(keys) for action, keys in self._keys.items()}
        for action in actions_in(where):
            usable = [key for key in self._keys[action] if not is_typed(key)]
            rebound[action] = " ".join(usable) or action.value.keys
        return Keymap(rebound)

    def keys(self, action: Action) -> list[str]:
        return self._keys[action]

    def name(self, action: Action) -> str:
        """Return the key that a message names: the action's shortest."""
        return min(self._keys[action], key=len)

    def name_while_typing(self, action: Action) -> str:
        """Return the action's first key that a text field lets through, or "" if it has none."""
        for key in self._keys[action]:
            if not is_typed(key):
                return _ARROWS.get(key, key)
        return ""

    def hint(self, text: str, action: Action, opposite: Action | None = None) -> Hint:
        """Return an item of the key bar. A click on it performs `action`."""
        name = self.name(action)
        if opposite:
            name += f"/{self.name(opposite)}"
        return Hint(name, text, action.command)

    def hint_while_typing(self, text: str, action: Action) -> Hint:
        """Like `hint`, for a screen's action while its field is typed in. It may have no key."""
        return Hint(self.name_while_typing(action), text, action.command)

    def bindings(self, where: Where) -> list[Binding]:
        """Return a place's bindings.

        They have priority, so that a key has acted before the next is read, however fast they come.
        """
        return [
            Binding(name, action.command, description, priority=True)
            for action, description in actions_in(where).items()
            for key in self._keys[action]
            for name in textual_names(key)
        ]
