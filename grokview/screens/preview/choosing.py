"""Choose what happens to a preview's files: leave, merge or overwrite."""

from collections.abc import Sequence
from functools import partial

from grokview.render import phrases
from grokview.screens.base import Handlers
from grokview.screens.keymap import Action
from grokview.screens.preview.screen import PreviewScreen
from grokview.store.model.changes import REASONS, Choice, FileChange, OtherChange
from grokview.widgets.bars import Hint


def choice_handlers(screen: PreviewScreen, files: Sequence[FileChange]) -> Handlers:
    return {
        Action.LEAVE: partial(toggle_leaving, screen),
        Action.MERGE: partial(choose, screen, "merge"),
        Action.OVERWRITE: partial(choose, screen, "overwrite"),
        Action.MERGE_ALL: partial(choose_for_conflicts, screen, files, "merge"),
        Action.OVERWRITE_ALL: partial(choose_for_conflicts, screen, files, "overwrite"),
    }


def hints_for_choices(screen: PreviewScreen, files: Sequence[FileChange]) -> list[Hint]:
    hint = screen.keymap.hint
    conflicts = [file for file in files if file.reason]
    hints = [hint("leave", Action.LEAVE)]
    if any("merge" in file.states for file in conflicts):
        hints.append(hint("merge", Action.MERGE))
    hints.append(hint("overwrite", Action.OVERWRITE))
    if len(conflicts) > 1:
        hints.append(hint("all", Action.MERGE_ALL, Action.OVERWRITE_ALL))
    return hints


def toggle_leaving(screen: PreviewScreen) -> None:
    """Leave the selected file as it is or, if it is being left, take it back in."""
    file = screen.files.selected_file
    if file and screen.files.choices[file.path] != "keep":
        choose(screen, "keep")
    else:
        choose(screen, "merge")


def choose(screen: PreviewScreen, choice: Choice) -> None:
    """Make a choice for the selected file, or say why the file does not allow it."""
    file = screen.files.selected_file
    if file is None:
        screen.tell("There is no file to choose for.")
    elif isinstance(file, OtherChange):
        _choose_for_other(screen, file, choice)
    elif choice == "merge" and not file.reason:  # a clean file has no other changes to keep
        _set_choice(screen, file.path, "overwrite")
    elif choice == "overwrite" and file.earlier_source:
        _set_choice(screen, file.path, "earlier")
    elif choice in file.states:
        _set_choice(screen, file.path, choice)
    elif "overwrite" in file.states:
        screen.tell(
            "grok's edits and the other changes cannot be told apart, so it cannot be merged. "
            f"{screen.keymap.name(Action.OVERWRITE)} overwrites it, those changes included.",
            "warning",
        )
    else:
        why = REASONS[file.reason or "not_a_regular_file"]
        screen.tell(f"It has to stay as it is: {why}.", "warning")


def choose_for_conflicts(
    screen: PreviewScreen, files: Sequence[FileChange], choice: Choice
) -> None:
    """Make a choice for every conflict that allows it, and say how many do not."""
    conflicts = [file for file in files if file.reason]
    refused = 0
    for file in conflicts:
        if file.choice_for(choice) == choice:
            screen.files.choices[file.path] = choice
        else:
            refused += 1
    screen.show_choice()
    if not conflicts:
        screen.tell("There is no conflict to choose for.")
    elif refused:
        verb = "merged" if choice == "merge" else "overwritten"
        some = f"{phrases.count(refused, 'conflict')} of {len(conflicts)}"
        screen.tell(f"{some} cannot be {verb}.", "warning")


def _choose_for_other(screen: PreviewScreen, other: OtherChange, choice: Choice) -> None:
    if not other.restorable:
        screen.tell("Neither a snapshot nor git has an earlier version of it.", "warning")
    elif choice == "merge":
        key = screen.keymap.name(Action.OVERWRITE)
        screen.tell(f"It has no edit of grok's to take out. {key} puts the earlier version back.")
    else:
        _set_choice(screen, other.path, choice)


def _set_choice(screen: PreviewScreen, path: str, choice: Choice) -> None:
    screen.files.choices[path] = choice
    file = screen.files.selected_file
    if isinstance(file, FileChange) and file.goes_with:
        screen.files.choices[file.goes_with] = choice
    screen.show_choice()
