"""A rewind's files: each as a row, and what its choice would write."""

from typing import NamedTuple

from rich.segment import Segment

from grokview.render.diffs.files import file_stat, file_view, path_within
from grokview.render.lines import Line, Piece, fit, spread, width_of
from grokview.render.palette import Palette
from grokview.render.pieces import BLANK, text_pieces
from grokview.render.safe import safe_line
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
_ROW_WORDS: dict[Choice, str] = {"keep": "leave as is", "earlier": "put back"}
_CHANGED_AGAIN = "it has changed again since"
_LARGEST_SHOWN = 20 << 20  # bytes
_ACTION_WIDTH = 11
_DETAIL_WIDTH = 23
_NARROWEST_WITH_DETAIL = 50
_SHORTEST_PATH = 8
_MARK_AND_GAP = 3  # cells
_LONGEST_HINT = 80
_SHORTEST_COMMAND = 8  # cells; with fewer, only the diff names it
_LONGEST_COMMAND = 300
_MOST_COMMANDS = 5
_WRITING_CHOICES: tuple[Choice, ...] = ("merge", "overwrite")  # the gentler first


class ChoiceKeys(NamedTuple):
    """The names of the keys that these texts mention."""

    merge: str
    overwrite: str
    undo: str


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


def file_line(
    file: FileChange, choice: Choice, diff: FileDiff | None, palette: Palette, width: int
) -> Line:
    action = _ROW_WORDS.get(choice, file.action(choice))
    tone = {"leave as is": palette.muted, "overwrite": palette.bad}.get(action, palette.good)
    detail = file_stat(diff, palette) if diff and choice != "keep" else []
    mark = Segment("✓ ", palette.caution if file.changed_earlier else palette.good)
    if file.reason:
        detail = [Segment(file.reason, palette.caution)]
        mark = Segment("! ", palette.caution)
    label = Segment(action.ljust(_ACTION_WIDTH), tone)
    line = [mark, Segment(safe_line(file.path)), Segment("  ")]
    room = width - width_of(line) - width_of(detail) - _ACTION_WIDTH - _MARK_AND_GAP
    if not file.commands or room < _SHORTEST_COMMAND:
        return _row(mark, file.path, detail, label, width)
    command = Segment(f"$ {safe_line(file.commands[-1], _LONGEST_COMMAND)}", palette.muted)
    return spread([*line, *fit([command], room)], [*detail, Segment("  "), label], width)


def other_line(other: OtherChange, choice: Choice, palette: Palette, width: int) -> Line:
    action = Segment("leave as is", palette.muted)
    if choice != "keep":
        action = Segment("put back".ljust(_ACTION_WIDTH), palette.good)
    detail = [Segment(_what_happened(other), palette.caution)]
    return _row(Segment("? ", palette.caution), other.path, detail, action, width)


def _what_happened(other: OtherChange) -> str:
    if other.has_vanished:
        return "vanished"
    return "changed" if other.restorable else "new or changed"


def _row(mark: Segment, path: str, detail: Line, action: Segment, width: int) -> Line:
    right = [action]
    if width >= _NARROWEST_WITH_DETAIL:
        right = [*fit(detail, _DETAIL_WIDTH), action]
    room = max(_SHORTEST_PATH, width - width_of(right) - _MARK_AND_GAP)
    name = path_within(safe_line(path), room)
    return spread([mark, Segment(name)], right, width)


def change_pieces(
    file: FileChange,
    choice: Choice,
    diff: FileDiff,
    undoing: bool,
    keys: ChoiceKeys,
    palette: Palette,
    side_by_side: bool = False,
) -> list[Piece]:
    """Return why a file is clean or a conflict, what the choice does to it, and the diff."""
    why = _why(file, undoing)
    tone = palette.caution if file.reason or file.changed_earlier else None
    pieces = text_pieces(f"{safe_line(file.path)}: {why}{_probably(file.hint)}.", tone)
    pieces += text_pieces(_effect(file, choice, keys), palette.muted)
    pieces += _command_pieces(file.commands)
    compared = _compared(file, choice)
    if compared != choice:
        proposal = f"To {file.action(compared)} it would do this:"
        if file.offer:
            proposal = f"This is how {file.offer} has it, which may not be how it was then:"
        pieces += [BLANK, *text_pieces(proposal, palette.caution)]
    return [*pieces, BLANK, *file_view(diff, palette, side_by_side).pieces]


def _command_pieces(commands: tuple[str, ...]) -> list[Piece]:
    lines = [f"by: {safe_line(text, _LONGEST_COMMAND)}" for text in commands[:_MOST_COMMANDS]]
    if len(commands) > _MOST_COMMANDS:
        lines.append(f"and {len(commands) - _MOST_COMMANDS:,} more")
    return text_pieces("\n".join(lines))


def _why(file: FileChange, undoing: bool) -> str:
    if undoing:
        return _CHANGED_AGAIN if file.reason else "it has not changed since"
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


def other_pieces(
    other: OtherChange,
    choice: Choice,
    keys: ChoiceKeys,
    palette: Palette,
    side_by_side: bool = False,
) -> list[Piece]:
    """Return what is known of a file that changed with no record, and what the choice does."""
    if other.has_vanished:
        what = "it vanished"
    elif other.restorable:
        what = "it changed"
    else:
        what = "it was made or changed"
    why = f"{what} after that prompt, and nothing recorded who did it{_probably(other.hint)}"
    pieces = text_pieces(f"{safe_line(other.path)}: {why}.", palette.caution)
    if other.earlier is None:
        effect = "It will be left as it is: there is no earlier version to put back."
        return pieces + text_pieces(effect, palette.muted)
    effect = f"It will be left as it is. ({keys.overwrite} puts it back)"
    if choice != "keep":
        effect = f"It will be put back, whoever changed it. {keys.undo} undoes that."
    source = f"This is how {other.source} has it, which may not be how it was then:"
    pieces += [*text_pieces(effect, palette.muted), BLANK, *text_pieces(source, palette.caution)]
    try:
        return [*pieces, BLANK, *_other_difference(other, palette, side_by_side)]
    except (OSError, StoreError) as error:
        return [*pieces, BLANK, *text_pieces(f"It cannot be read: {error}", palette.bad)]


def _other_difference(other: OtherChange, palette: Palette, side_by_side: bool) -> list[Piece]:
    assert other.earlier
    if other.size > _LARGEST_SHOWN:
        return text_pieces("It is too large to compare here.", palette.muted)
    diff = FileDiff(other.path, other.read_now(), other.earlier.state)
    return file_view(diff, palette, side_by_side).pieces
