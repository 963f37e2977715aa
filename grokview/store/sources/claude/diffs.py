"""An edit as the timeline shows it. Claude Code's hunks have spaces for tabs, so prove nothing."""

from grokview.store.disk.values import Json, as_dicts, as_index, as_list, as_str
from grokview.store.model.entries import Diff, Placement


def asked_diffs(name: str, path: str, arguments: Json) -> list[Diff]:
    """Return what a call asks for, which is all that is known until it has succeeded."""
    if name == "Write":
        return [Diff(path, "", as_str(arguments.get("content")), has_all_lines=True)]
    edits = as_dicts(arguments.get("edits")) or [arguments]
    return [
        Diff(path, as_str(edit.get("old_string")), as_str(edit.get("new_string")))
        for edit in edits
        if "new_string" in edit
    ]


def applied_diffs(name: str, path: str, facts: Json) -> list[Diff]:
    """Return what a result says was done; nothing if it does not say."""
    content = facts.get("content")
    original = facts.get("originalFile")
    if name == "Write" and isinstance(content, str):
        if facts.get("type") == "create":
            return [Diff(path, "", content, whole_file=True, creates=True)]
        if isinstance(original, str):
            return [Diff(path, original, content, whole_file=True)]
    return [_diff_of(path, hunk) for hunk in as_dicts(facts.get("structuredPatch"))]


def _diff_of(path: str, hunk: Json) -> Diff:
    """Return the changed lines of a hunk, with the others as their surroundings."""
    lines = [f"{line}\n" for line in map(as_str, as_list(hunk.get("lines"))) if line[:1] != "\\"]
    changed = [index for index, line in enumerate(lines) if line[0] in "+-"] or [0]
    first = changed[0]
    last = changed[-1] + 1
    if not _side(lines[first:last], "-"):  # an empty text cannot be placed, so take in a neighbour
        first = max(0, first - 1)
        last += 1
    new = _side(lines[first:last], "-")
    placement = Placement(
        line=(as_index(hunk.get("newStart")) or 1) + first,
        prefix="",
        context_before=_side(lines[:first], "-"),
        context_after=_side(lines[last:], "-"),
    )
    return Diff(path, _side(lines[first:last], "+"), new, (placement,) if new else ())


def _side(lines: list[str], other_sign: str) -> str:
    return "".join(line[1:] or "\n" for line in lines if line[0] != other_sign)
