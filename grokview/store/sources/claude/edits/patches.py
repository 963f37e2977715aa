"""A result's `structuredPatch`. It is made for display: tabs that indent a line become spaces."""

from typing import NamedTuple

from grokview.store.disk.values import as_dicts, as_int, as_list, as_str, encodable
from grokview.store.model.entries import Placement
from grokview.store.model.evidence import Fragment


class PatchHunk(NamedTuple):
    old_start: int  # from 0
    new_start: int
    old: list[str]  # with their line feeds
    new: list[str]


Patch = list[PatchHunk]


def read_patch(value: object) -> Patch:
    patch = []
    for hunk in as_dicts(value):
        old: list[str] = []
        new: list[str] = []
        sides: list[list[str]] = []
        for line in map(as_str, as_list(hunk.get("lines"))):
            if line.startswith("\\"):  # the line above has no line feed
                for side in sides:
                    side[-1] = side[-1].removesuffix("\n")
                continue
            sides = {"-": [old], "+": [new]}.get(line[:1], [old, new])
            for side in sides:
                side.append(f"{encodable(line[1:])}\n")
        old_start = max(0, (as_int(hunk.get("oldStart")) or 0) - 1)
        new_start = max(0, (as_int(hunk.get("newStart")) or 0) - 1)
        patch.append(PatchHunk(old_start, new_start, old, new))
    return patch


def reversed_patch(patch: Patch) -> Patch:
    return [PatchHunk(hunk.new_start, hunk.old_start, hunk.new, hunk.old) for hunk in patch]


def applied(patch: Patch, text: str) -> str | None:
    """Return the text with the patch applied, or None unless it has just the patch's old lines."""
    lines = _applied_to(patch, _lines(text))
    return None if lines is None else "".join(lines)


def leads_to(patch: Patch, before: str, after: str) -> bool:
    """Whether the patch is that from one text to the other, indents aside."""
    loose = [hunk._replace(old=_loose(hunk.old), new=_loose(hunk.new)) for hunk in patch]
    return _applied_to(loose, _loose(_lines(before))) == _loose(_lines(after))


def has_true_indents(patch: Patch, written: str) -> bool:
    """Whether no space in it stands for a tab. `written` is some text of the same file."""
    if "\t" in written:
        return False
    lines = (line for hunk in patch for line in (*hunk.old, *hunk.new))
    return "\n " in written or not any(line.startswith("  ") for line in lines)


def as_fragments(patch: Patch) -> list[Fragment]:
    return [
        Fragment(
            "".join(hunk.old),
            "".join(hunk.new),
            (Placement(hunk.new_start + 1, "", "", ""),),
            is_hunk=True,
        )
        for hunk in patch
    ]


def _applied_to(patch: Patch, lines: list[str]) -> list[str] | None:
    result = []
    copied_to = 0
    for hunk in patch:
        end = hunk.old_start + len(hunk.old)
        if hunk.old_start < copied_to or lines[hunk.old_start : end] != hunk.old:
            return None
        result += lines[copied_to : hunk.old_start] + hunk.new
        copied_to = end
    return result + lines[copied_to:]


def _lines(text: str) -> list[str]:
    *ended, last = text.split("\n")
    lines = [f"{line}\n" for line in ended]
    return [*lines, last] if last else lines


def _loose(lines: list[str]) -> list[str]:
    return list(map(str.strip, lines))
