"""What the choice for a file of a plan would write, and why."""

from functools import partial
from typing import NamedTuple

from rich.segment import Segment

from grokview.render.lines import Piece, plain, wrap
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.render.safe import safe, safe_line
from grokview.render.wording import CHANGED_AGAIN, as_sentence
from grokview.store.model.changes import REASONS, Choice, FileChange, OtherChange
from grokview.store.model.diffs import FileDiff
from grokview.store.model.errors import StoreError

_EFFECTS = {
    "keep": "It will be left as it is.",
    "merge": "It will be merged: grok's edits come out, and the other changes stay.",
    "overwrite": "It will be overwritten: the other changes go too. {undo} brings them back.",
    "restore": "It will be restored.",
    "delete": "It will be deleted, since it did not exist then.",
}
_LARGEST_SHOWN = 20 << 20  # bytes
_LONGEST_HINT = 80
_LONGEST_COMMAND = 300
_MOST_COMMANDS = 5
_WRITING_CHOICES: tuple[Choice, ...] = ("merge", "overwrite")  # the gentler first


class ChoiceKeys(NamedTuple):
    """The names of the keys that these texts mention."""

    merge: str
    overwrite: str
    undo: str


class Explanation(NamedTuple):
    sentences: list[Segment]  # why, what will happen, and what the diff is of
    commands: tuple[str, ...] = ()  # that changed the file

    def pieces(self, is_packed: bool) -> list[Piece]:
        """Return each sentence on a line of its own or, packed, all in one paragraph."""
        said = [Segment(f"{safe(text)} ", style) for text, style, _ in self.sentences if text]
        lines = [said] if is_packed else [[sentence] for sentence in said]
        pieces = [Piece(plain(line), partial(wrap, line)) for line in lines]
        return pieces + _command_pieces(self.commands)


def change_diff(file: FileChange, choice: Choice) -> FileDiff:
    """Return the diff of a choice. For a file that is left, it is that of the gentlest other."""
    return FileDiff(file.path, file.states["keep"], file.states[_compared(file, choice)])


def _compared(file: FileChange, choice: Choice) -> Choice:
    """Return the choice whose diff is shown."""
    if choice == "keep":
        for other in _WRITING_CHOICES:
            if other in file.states:
                return other
    return choice


def explain_change(
    file: FileChange, choice: Choice, undoing: bool, keys: ChoiceKeys, palette: Palette
) -> Explanation:
    """Return why a file is clean or a conflict, what the choice does, and what its diff is of."""
    why = as_sentence(f"{_why(file, undoing)}{_probably(file.hint)}")
    tone = palette.caution if file.reason or file.changed_earlier else palette.muted
    proposal = ""
    compared = _compared(file, choice)
    if compared != choice and file.offer:
        proposal = f"This is how {file.offer} has it, which may not be how it was then:"
    elif compared != choice:
        proposal = f"To {file.action(compared)} it would do this:"
    effect = _effect(file, choice, keys)
    sentences = [Segment(why, tone), Segment(effect), Segment(proposal, palette.caution)]
    return Explanation(sentences, file.commands)


def _command_pieces(commands: tuple[str, ...]) -> list[Piece]:
    lines = [f"by: {safe_line(text, _LONGEST_COMMAND)}" for text in commands[:_MOST_COMMANDS]]
    if len(commands) > _MOST_COMMANDS:
        lines.append(f"and {len(commands) - _MOST_COMMANDS:,} more")
    return text_pieces("\n".join(lines))


def _why(file: FileChange, undoing: bool) -> str:
    if undoing:
        return CHANGED_AGAIN if file.reason else "it has not changed since"
    if file.reason and file.doubt:
        return f"{REASONS[file.reason]}: {safe_line(file.doubt)}"
    if file.reason:
        return REASONS[file.reason]
    if file.changed_earlier:
        return "a command may have changed it before grok's first edit"
    return "only grok changed it"


def _effect(file: FileChange, choice: Choice, keys: ChoiceKeys) -> str:
    if file.earlier_source and choice != "keep":
        return _effect_with_earlier_version(file, choice, keys)
    effect = _EFFECTS[file.action(choice)].format(undo=keys.undo)
    if file.offer and choice == "overwrite":
        effect = f"It will be put back as {file.offer} has it. {keys.undo} undoes that."
    elif file.reason and choice == "overwrite" and not file.states[choice].exists:
        effect = f"It will be deleted, with the other changes. {keys.undo} brings them back."
    if file.later_work and choice != "keep":
        effect = _effect_on_later_work(file, choice, keys)
    if file.goes_with:
        effect += f" It goes with {safe_line(file.goes_with)}, the other end of a rename."
    offers = []
    if "merge" in file.states and choice != "merge":
        offers.append(f"{keys.merge} merges")
    if "overwrite" in file.states and choice != "overwrite":
        loss = f", and loses {file.later_work}" if file.later_work else ""
        offers.append(f"{keys.overwrite} overwrites{loss}")
    if file.reason and offers:
        return f"{effect} ({', '.join(offers)})"
    return effect


def _effect_on_later_work(file: FileChange, choice: Choice, keys: ChoiceKeys) -> str:
    if file.reason and choice == "overwrite":
        fate = "overwritten" if file.states[choice].exists else "deleted"
        return f"It will be {fate}, which loses {file.later_work}. {keys.undo} brings that back."
    return f"The reverted changes come out. It keeps {file.later_work}."


def _effect_with_earlier_version(file: FileChange, choice: Choice, keys: ChoiceKeys) -> str:
    if choice == "earlier":
        return (
            f"It will be put back as {file.earlier_source} has it, which may not be how it was "
            f"then. ({keys.merge} goes back only as far as grok's edit)"
        )
    return (
        "It will go back only as far as that edit. "
        f"({keys.overwrite} puts it back as {file.earlier_source} has it)"
    )


def _probably(hint: str) -> str:
    return f" (probably `{safe_line(hint, _LONGEST_HINT)}`)" if hint else ""


def explain_other(
    other: OtherChange, choice: Choice, keys: ChoiceKeys, palette: Palette
) -> Explanation:
    """Return what is known of a file that changed with no record, and what the choice does."""
    if other.has_vanished:
        what = "It vanished"
    elif other.restorable:
        what = "It changed"
    else:
        what = "It was made or changed"
    why = f"{what} after that prompt, and nothing recorded who did it{_probably(other.hint)}."
    effect = f"It will be left as it is. ({keys.overwrite} puts it back)"
    source = f"This is how {other.source} has it, which may not be how it was then:"
    if other.earlier is None:
        effect = "It will be left as it is."
        source = ""
    elif choice != "keep":
        effect = f"It will be put back, whoever changed it. {keys.undo} undoes that."
    caution = palette.caution
    return Explanation([Segment(why, caution), Segment(effect), Segment(source, caution)])


def other_diff(other: OtherChange) -> FileDiff | str:
    """Return what putting the file back would do, or why that cannot be shown."""
    if other.earlier is None:
        return "There is no earlier version to put back."
    if other.size > _LARGEST_SHOWN:
        return "It is too large to compare here."
    try:
        return FileDiff(other.path, other.read_now(), other.earlier.state)
    except (OSError, StoreError) as error:
        return f"It cannot be read: {error}"
