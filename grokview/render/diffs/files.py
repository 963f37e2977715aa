"""A changed file: its row in a list, its diffstat, and its diff after what a diff cannot show."""

from functools import lru_cache
from pathlib import PurePosixPath

from rich.cells import cell_len
from rich.segment import Segment

from grokview.render.diffs.calls import call_pieces
from grokview.render.diffs.rows import Comparison
from grokview.render.diffs.source import Source, load_lexers
from grokview.render.diffs.view import DiffView
from grokview.render.lines import Line, spread, width_of
from grokview.render.palette import Hue, Palette
from grokview.render.pieces import BLANK, text_pieces
from grokview.render.safe import safe_path
from grokview.render.stats import diffstat
from grokview.store.model.changes import FileState
from grokview.store.model.diffs import FileDiff, Status
from grokview.store.model.entries import byte_size

_LETTERS: dict[Status, tuple[str, Hue]] = {
    "added": ("A", "green"),
    "deleted": ("D", "red"),
    "modified": ("M", "yellow"),
    "renamed": ("R", "blue"),
}
_SHORTEST_PATH = 12  # cells
_EXECUTABLE = 0o100
_LONGEST_TARGET = 1000  # bytes


def file_row(file: FileDiff, palette: Palette, width: int) -> Line:
    """Return the file's status, its name and its diffstat, in exactly `width` cells."""
    letter, hue = _LETTERS[file.status]
    left = [Segment(f"{letter} ", palette.colour(hue))]
    right = _figures(file, palette)
    room = width - width_of(left) - (width_of(right) + 1 if right else 0)
    left.append(Segment(path_within(file_name(file), max(_SHORTEST_PATH, room))))
    return spread(left, right, width)


def row_width(file: FileDiff, palette: Palette) -> int:
    """Return the cells that the file's row needs."""
    return cell_len(f"M {file_name(file)} ") + width_of(_figures(file, palette))


def _figures(file: FileDiff, palette: Palette) -> Line:
    mixed = [Segment("mixed ", palette.caution)] if file.mixed else []
    return mixed + file_stat(file, palette)


def file_stat(file: FileDiff, palette: Palette) -> Line:
    """Return the file's diffstat, or a word for a change that lines do not measure."""
    if not file.is_known:
        known = diffstat(file.added, file.removed, palette)
        return known if file.excerpts else [Segment("unknown", palette.muted)]
    if file.before.data == file.after.data and not _changes_kind(file):
        return [Segment("mode", palette.muted)] if _changes_mode(file) else []
    if file.before.is_link or file.after.is_link:
        return [Segment("link", palette.muted)]
    if file.is_binary:
        return [Segment("binary", palette.muted)]
    return diffstat(file.added, file.removed, palette)


def file_name(file: FileDiff) -> str:
    """Return the path. For a rename it is both, with the folder that they share named once."""
    if file.old_path is None:
        return safe_path(file.path)
    for folder in PurePosixPath(file.path).parents:
        shared = f"{folder}/"
        if file.old_path.startswith(shared):
            names = f"{file.old_path.removeprefix(shared)} → {file.path.removeprefix(shared)}"
            return safe_path(f"{shared}{{{names}}}")
    return safe_path(f"{file.old_path} → {file.path}")


def path_within(path: str, width: int) -> str:
    """Return the path, or its end, which tells the most."""
    if cell_len(path) <= width:
        return path
    end = path[-width:]
    while end and cell_len(end) >= width:
        end = end[1:]
    return f"…{end}"


def prepare(file: FileDiff) -> None:
    """Do the slow part of showing the file, so that it can be done off the screen's thread."""
    if _comparison(file).hunks:
        load_lexers([file.path, file.old_path or file.path])


def file_view(file: FileDiff, palette: Palette, side_by_side: bool = False) -> DiffView:
    notes = text_pieces("\n".join(_notes(file)), palette.caution)
    for excerpt in file.excerpts:
        notes += [BLANK, *call_pieces([excerpt], palette, side_by_side)]
    return DiffView(_comparison(file), palette, side_by_side, notes)


@lru_cache(8)  # another theme, or going back to a file, asks again
def _comparison(file: FileDiff) -> Comparison:
    is_retargeted = all(side.is_link or not side.exists for side in (file.before, file.after))
    if file.is_binary or is_retargeted or not file.is_known:
        return Comparison(Source("", ""), Source("", ""), [])
    old = Source.of_bytes(file.before.data, file.old_path or file.path)
    return Comparison(old, Source.of_bytes(file.after.data, file.path), file.hunks)


def _notes(file: FileDiff) -> list[str]:
    """Return what changed other than lines, and what is easily missed among them."""
    notes = []
    if file.old_path is not None:
        notes.append(f"Renamed from {safe_path(file.old_path)} to {safe_path(file.path)}.")
    if _changes_mode(file):
        notes.append(f"Its mode goes from {file.before.mode:o} to {file.after.mode:o}.")
    elif not file.before.exists and (file.after.mode or 0) & _EXECUTABLE:
        notes.append(f"Executable, with mode {file.after.mode:o}.")
    if not file.is_known:
        shown = "these are only the edits" if file.excerpts else "there is no diff"
        return [*notes, f"Nothing recorded its contents, so {shown}."]
    if file.before.is_link or file.after.is_link:
        notes.append(_link_note(file))
    if file.is_binary:
        sides = [side.data for side in (file.before, file.after) if side.data is not None]
        sizes = " → ".join(byte_size(len(data)) for data in sides)
        notes.append(f"A binary file, {sizes}.")
    elif not file.before.data and not file.after.data and file.status != "modified":
        notes.append("An empty file.")
    elif file.before.data and file.after.data and file.before.data != file.after.data:
        notes += _spacing_notes(file.before.data, file.after.data)
    return notes


def _changes_mode(file: FileDiff) -> bool:
    modes = (file.before.mode, file.after.mode)
    return None not in modes and modes[0] != modes[1]


def _changes_kind(file: FileDiff) -> bool:
    return file.before.is_link != file.after.is_link


def _link_note(file: FileDiff) -> str:
    sides = [_kind_of(side) for side in (file.before, file.after) if side.exists]
    said = " becomes ".join(dict.fromkeys(sides))
    return f"{said[0].upper()}{said[1:]}."


def _kind_of(state: FileState) -> str:
    if not state.is_link:
        return "a file"
    target = (state.data or b"")[:_LONGEST_TARGET].decode(errors="replace")
    return f"a link to {safe_path(target)}"


def _spacing_notes(old: bytes, new: bytes) -> list[str]:
    endings = (_endings(old), _endings(new))
    if all(endings) and endings[0] != endings[1]:
        return [f"Its line endings go from {endings[0]} to {endings[1]}."]
    spaces = b" \t\r\n"
    if old.translate(None, spaces) == new.translate(None, spaces):
        return ["Only whitespace changes."]
    return []


def _endings(data: bytes) -> str:
    crlf = data.count(b"\r\n")
    counts = {"CRLF": crlf, "LF": data.count(b"\n") - crlf}
    return " and ".join(name for name, count in counts.items() if count)
