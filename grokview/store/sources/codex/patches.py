"""A patch as diffs, one a hunk: from what Codex says it changed, or from what the model wrote."""

import os
import re

from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.model.entries import Diff, Placement

_FILE = re.compile(r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)\n?")
_MOVE = re.compile(r"\*\*\* Move to: (.+)\n?")
_END = re.compile(r"(?m)^[ \t]*\*\*\* End Patch")
_HUNK = re.compile(r"(?m)^@@(?: -\d+(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@)?.*\n?")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def changed_files(changes: Json, cwd: str) -> list[Diff]:
    """Return the diffs in the `changes` of an event."""
    diffs = []
    for name, stored in sorted(changes.items()):
        path = absolute(name, cwd)
        change = as_dict(stored)
        content = as_str(change.get("content"))
        match change.get("type"):
            case "add":
                diffs.append(Diff(path, "", content, whole_file=True, creates=True))
            case "delete":
                diffs.append(Diff(path, content, "", whole_file=True, deletes=True))
            case "update":
                _, *hunks = _HUNK.split(as_str(change.get("unified_diff")))
                diffs += _updated(path, as_str(change.get("move_path")), hunks, cwd)
    return diffs


def patched_names(patch: str) -> list[str]:
    return [name.strip() for _, name in _FILE.findall(patch)]


def patched_files(patch: str, cwd: str) -> list[Diff]:
    """Return the diffs that a patch asks for. It lacks line numbers and deleted files' texts."""
    inside, *_ = _END.split(patch)
    _, *sections = _FILE.split(inside)
    diffs = []
    for start in range(0, len(sections), 3):
        action, name, body = sections[start : start + 3]
        path = absolute(name.strip(), cwd)
        if action == "Add":
            _, content = _sides(body)
            diffs.append(Diff(path, "", content, whole_file=True, creates=True))
        elif action == "Delete":
            diffs.append(Diff(path, "", "", deletes=True))
        elif move := _MOVE.match(body):
            hunks = [None, *_HUNK.split(body[move.end() :])]
            diffs += _updated(path, move[1].strip(), hunks, cwd)
        else:
            diffs += _updated(path, "", [None, *_HUNK.split(body)], cwd)
    return diffs


def absolute(path: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, path))


def _updated(path: str, moved_to: str, hunks: list[str | None], cwd: str) -> list[Diff]:
    """`hunks` has each one's first line number, if that is known, and then its lines."""
    new_path = absolute(moved_to, cwd) if moved_to else path
    diffs = []
    for first_line, lines in zip(hunks[::2], hunks[1::2], strict=True):
        old, new = _sides(lines or "")
        if old != new:
            places = (Placement(int(first_line), "", "", ""),) if first_line and new else ()
            diffs.append(Diff(new_path, old, new, places, is_hunk=True))
    if new_path == path:
        return diffs
    first, *others = diffs or [Diff(new_path, "", "")]
    return [first._replace(moved_from=path), *others]


def _sides(hunk: str) -> tuple[str, str]:
    """Return a hunk's text before and after."""
    lines: list[str] = []
    for line in _LINE.findall(hunk):
        if line.startswith("\\") and lines:  # "No newline at end of file"
            lines[-1] = lines[-1].removesuffix("\n")
        else:
            lines.append(" \n" if line == "\n" else line)
    old = "".join(line[1:] for line in lines if line.startswith((" ", "-")))
    new = "".join(line[1:] for line in lines if line.startswith((" ", "+")))
    return old, new
