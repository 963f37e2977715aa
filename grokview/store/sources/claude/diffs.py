"""An edit as the timeline shows it. What it proves about a file is the job of `edits`."""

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


def applied_diffs(name: str, path: str, asked: list[Diff], facts: Json) -> list[Diff]:
    """Return what a result says was done; nothing if it does not say."""
    content = facts.get("content")
    original = facts.get("originalFile")
    if name == "Write" and isinstance(content, str):
        if facts.get("type") == "create":
            return [Diff(path, "", content, whole_file=True, creates=True)]
        if isinstance(original, str):
            return [Diff(path, original, content, whole_file=True)]
    hunks = as_dicts(facts.get("structuredPatch"))
    if not original and any("\t" in diff.old + diff.new for diff in asked):
        return []  # only what was asked for has the tabs
    tabbed = _tabbed_lines(as_str(original), asked, every_place=facts.get("replaceAll") is True)
    return [_diff_of(path, hunk, tabbed) for hunk in hunks]


def _tabbed_lines(original: str, asked: list[Diff], every_place: bool) -> dict[str, str]:
    """Return the file's lines that begin with a tab, by how a hunk spells them: with spaces."""
    edited = original
    for diff in asked:
        edited = edited.replace(diff.old, diff.new, -1 if every_place and diff.old else 1)
    if "\t" not in original and "\t" not in edited:
        return {}
    lines = set(f"{original}\n{edited}".split("\n"))
    spelled = {_with_spaces(line): line for line in sorted(lines) if line.startswith("\t")}
    return {spelling: line for spelling, line in spelled.items() if spelling not in lines}


def _with_spaces(line: str) -> str:
    rest = line.lstrip("\t")
    depth = len(line) - len(rest)
    return "  " * depth + rest


def _diff_of(path: str, hunk: Json, tabbed: dict[str, str]) -> Diff:
    """Return the changed lines of a hunk, with the others as their surroundings."""
    signed = [line for line in map(as_str, as_list(hunk.get("lines"))) if line[:1] != "\\"]
    lines = [f"{line[:1] or ' '}{tabbed.get(line[1:], line[1:])}\n" for line in signed]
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
    return "".join(line[1:] for line in lines if line[0] != other_sign)
