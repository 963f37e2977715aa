"""What the picker's key bar offers."""

from grokview.screens.base import Context
from grokview.screens.keymap import Action
from grokview.widgets.bars import Hint


def while_typing(context: Context) -> list[Hint]:
    hint = context.keymap.hint
    arrow = context.keymap.name_while_typing
    return [
        hint(_opening(context), Action.SUBMIT),
        Hint(arrow(Action.UP) + arrow(Action.DOWN), "move"),
        hint("to the list", Action.STOP_TYPING),
        context.keymap.hint_while_typing("add remote", Action.REMOTE),
        hint("clear", Action.CLEAR),
    ]


def in_preview(context: Context) -> list[Hint]:
    hint = context.keymap.hint
    return [
        hint("scroll", Action.DOWN, Action.UP),
        hint("to the list", Action.NEXT_PANE),
        hint(_opening(context), Action.OPEN),
        hint("changes", Action.CHANGES),
        hint("continue", Action.CONTINUE),
        hint("help", Action.HELP),
    ]


def with_marks(context: Context, marked: int) -> list[Hint]:
    hint = context.keymap.hint
    return [
        hint("mark", Action.MARK),
        hint("compare" if marked > 1 else "changes", Action.CHANGES),
        hint("delete", Action.DELETE),
        hint("pin", Action.PIN),
        hint("export", Action.EXPORT),
        hint("unmark all", Action.BACK),
        hint("search", Action.SEARCH),
        hint("help", Action.HELP),
    ]


def usual(context: Context, everywhere: bool, is_needed: bool) -> list[Hint]:
    hint = context.keymap.hint
    urgent = [hint("who needs you", Action.WAITING)] if is_needed else []
    return [
        *urgent,
        hint(_opening(context), Action.OPEN),
        hint("search", Action.SEARCH),
        hint("changes", Action.CHANGES),
        hint("continue", Action.CONTINUE),
        hint("rewind", Action.REWIND),
        hint("fork", Action.FORK),
        hint("this project" if everywhere else "all", Action.SCOPE),
        hint("details", Action.DETAILS),
        hint("undo", Action.UNDO),
        hint("sort", Action.SORT),
        hint("usage", Action.USAGE),
        hint("mark", Action.MARK),
        hint("rename", Action.RENAME),
        hint("pin", Action.PIN),
        hint("delete", Action.DELETE),
        hint("trash", Action.TRASH),
        hint("preview", Action.NEXT_PANE),
        hint("quit", Action.QUIT),
        hint("help", Action.HELP),
    ]


def _opening(context: Context) -> str:
    return "resume" if context.resuming else "open"
