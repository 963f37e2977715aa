"""Writes changes as a patch in git's format, which `git apply` takes forwards and in reverse."""

import base64
import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.model.diffing import Hunk
from grokview.store.model.diffs import Changes, FileDiff, split_lines
from grokview.store.model.recorded_hunks import has_exact_edits, recorded_parts
from grokview.store.model.renames import similarity

LineKind = Literal["header", "place", "context", "removed", "added", "binary"]

_CONTEXT = 3  # lines
_RECORDED_CONTEXT = 1  # more may not be as the hunks found it, and then the patch would not apply
_SHORT_ID = 7
_NO_ID = "0" * 40
_BINARY_LINE = 52  # bytes
_LONGEST_HEADING = 80  # bytes
_STARTS_A_SECTION = re.compile(rb"[A-Za-z_$]")
_NEEDS_ESCAPE = re.compile(rb'[\x00-\x1f"\\\x7f-\xff]')
_ESCAPES = {b"\t": b"\\t", b"\n": b"\\n", b"\r": b"\\r", b'"': b'\\"', b"\\": b"\\\\"}


class PatchLine(NamedTuple):
    kind: LineKind
    data: bytes  # with its line feed


def patch_lines(changes: Changes, with_binary: bool = True) -> Iterator[PatchLine]:
    """Yield the patch. As in `git diff`, its paths start at the top of the repository."""
    paths = {path for file in changes.files for path in (file.path, file.old_path) if path}
    directories = {str(above) for path in paths for above in PurePosixPath(path).parents}
    for file in changes.files:
        if _why_left_out(file, changes.prefix):
            continue
        if not file.is_known:
            yield from _recorded_lines(file, changes.prefix, with_binary)
            continue
        for part in _parts(file, directories):
            yield from _file_lines(part, changes.prefix, with_binary)


def omissions(changes: Changes) -> list[str]:
    """Return a sentence for each file that the patch cannot hold."""
    reasons = {file.path: _why_left_out(file, changes.prefix) for file in changes.files}
    return [f"The patch leaves out {path}: {why}." for path, why in reasons.items() if why]


def _why_left_out(file: FileDiff, prefix: str) -> str:
    if not file.is_known and not has_exact_edits(file):
        return "what it held is not known"
    for path in (file.path, file.old_path or file.path):
        names = _from_top(prefix, path).lower().split("/")
        if names[0] == "..":
            return "it is outside the workspace"
        if ".git" in names:
            return "it is one of git's own files"
    has_same_data = file.status == "modified" and file.before.data == file.after.data
    if file.is_known and has_same_data and len(set(_git_modes(file))) == 1:
        return "only its permissions changed, in a way that git does not record"
    return ""


def _from_top(prefix: str, path: str) -> str:
    return os.path.normpath(os.path.join(prefix, path))


def _parts(file: FileDiff, directories: set[str]) -> list[FileDiff]:
    """Return a deletion and an addition in place of a change that git cannot make in one step."""
    old_path = file.old_path or file.path
    changes_type = file.status == "modified" and file.before.is_link != file.after.is_link
    swaps_with_directory = old_path in directories or file.path in directories
    if changes_type or (file.status == "renamed" and swaps_with_directory):
        return [FileDiff(old_path, file.before, ABSENT), FileDiff(file.path, ABSENT, file.after)]
    return [file]


def _git_mode(state: FileState) -> str | None:
    if state.is_link:
        return "120000"
    if state.mode is None:
        return None
    return "100755" if state.mode & 0o100 else "100644"


def _git_modes(file: FileDiff) -> tuple[str | None, str | None]:
    """A mode that was recorded on one side only is not known to have changed."""
    old = _git_mode(file.before)
    new = _git_mode(file.after)
    return old or new, new or old


def _file_lines(file: FileDiff, prefix: str, with_binary: bool) -> Iterator[PatchLine]:
    old_path = _from_top(prefix, file.old_path or file.path)
    new_path = _from_top(prefix, file.path)
    for line in _header(file, old_path, new_path):
        yield _header_line(line)
    if (file.before.data or b"") == (file.after.data or b""):
        return
    old_label = _quoted(f"a/{old_path}") if file.before.exists else "/dev/null"
    new_label = _quoted(f"b/{new_path}") if file.after.exists else "/dev/null"
    if not file.is_binary:
        yield _header_line(f"--- {_with_its_end(old_label)}")
        yield _header_line(f"+++ {_with_its_end(new_label)}")
        yield from _text_lines(file)
    elif with_binary:
        yield _header_line("GIT binary patch")
        yield PatchLine("binary", _literal(file.after.data or b""))
        yield PatchLine("binary", _literal(file.before.data or b""))
    else:
        yield _header_line(f"Binary files {old_label} and {new_label} differ")


def _recorded_lines(file: FileDiff, prefix: str, with_binary: bool) -> Iterator[PatchLine]:
    """Yield a file's edits one after the other. git takes several parts for one file."""
    path = _from_top(prefix, file.path)
    if file.old_path:
        old_path = _from_top(prefix, file.old_path)
        yield _header_line(f"diff --git {_quoted(f'a/{old_path}')} {_quoted(f'b/{path}')}")
        yield _header_line(f"rename from {_quoted(old_path)}")
        yield _header_line(f"rename to {_quoted(path)}")
    for part in recorded_parts(file):
        if isinstance(part, FileDiff):
            yield from _file_lines(part, prefix, with_binary)
            continue
        yield _header_line(f"diff --git {_quoted(f'a/{path}')} {_quoted(f'b/{path}')}")
        yield _header_line(f"--- {_with_its_end(_quoted(f'a/{path}'))}")
        yield _header_line(f"+++ {_with_its_end(_quoted(f'b/{path}'))}")
        for hunk in part:
            yield _place_line(hunk.place)
            yield from _changed_lines(hunk.old, hunk.new, hunk.changes, 0, len(hunk.old))


def _header_line(text: str) -> PatchLine:
    return PatchLine("header", f"{text}\n".encode())


def _header(file: FileDiff, old_path: str, new_path: str) -> Iterator[str]:
    yield f"diff --git {_quoted(f'a/{old_path}')} {_quoted(f'b/{new_path}')}"
    old_mode, new_mode = _git_modes(file)
    lasting_mode = ""
    if file.status == "added":
        yield f"new file mode {new_mode or '100644'}"
    elif file.status == "deleted":
        yield f"deleted file mode {old_mode or '100644'}"
    elif old_mode != new_mode:
        yield f"old mode {old_mode}"
        yield f"new mode {new_mode}"
    elif new_mode:
        lasting_mode = f" {new_mode}"
    if file.status == "renamed":
        yield f"similarity index {int(100 * similarity(file.before, file.after))}%"
        yield f"rename from {_quoted(old_path)}"
        yield f"rename to {_quoted(new_path)}"
    # Only this line tells git that a renamed link is one.
    if file.before.data != file.after.data or file.after.is_link:
        length = len(_NO_ID) if file.is_binary else _SHORT_ID
        ids = [_blob_id(state)[:length] for state in (file.before, file.after)]
        yield f"index {'..'.join(ids)}{lasting_mode}"


def _blob_id(state: FileState) -> str:
    if state.data is None:
        return _NO_ID
    blob = b"blob %d\0%b" % (len(state.data), state.data)
    return hashlib.sha1(blob, usedforsecurity=False).hexdigest()


def _quoted(path: str) -> str:
    name = os.fsencode(path)
    escaped = _NEEDS_ESCAPE.sub(_escape, name).decode()
    # After a space and a slash, git would take the rest for the second name of a header.
    is_plain = len(escaped) == len(name) and " /" not in path
    return path if is_plain else f'"{escaped}"'


def _escape(match: re.Match[bytes]) -> bytes:
    return _ESCAPES.get(match[0]) or b"\\%03o" % ord(match[0])


def _with_its_end(label: str) -> str:
    """A tab shows where a name with spaces ends."""
    return f"{label}\t" if " " in label else label


def _text_lines(file: FileDiff) -> Iterator[PatchLine]:
    old = split_lines(file.before.data)
    new = split_lines(file.after.data)
    heading = b""
    searched = 0
    context = _RECORDED_CONTEXT if file.is_from_hunks else _CONTEXT
    for group in _groups(file.hunks, context):
        above = min(context, group[0].old_start)
        below = min(context, len(old) - group[-1].old_end)
        start = group[0].old_start - above
        end = group[-1].old_end + below
        heading = _last_heading(old[searched:start]) or heading
        searched = start
        shown = Hunk(start, end, group[0].new_start - above, group[-1].new_end + below)
        yield _place_line(shown, heading)
        yield from _changed_lines(old, new, group, start, end)


def _place_line(shown: Hunk, heading: bytes = b"") -> PatchLine:
    old_range = _range(shown.old_start, shown.old_end)
    new_range = _range(shown.new_start, shown.new_end)
    return PatchLine("place", b"@@ -%b +%b @@%b\n" % (old_range, new_range, heading))


def _changed_lines(
    old: list[bytes], new: list[bytes], group: list[Hunk], start: int, end: int
) -> Iterator[PatchLine]:
    """Yield the old lines from `start` to `end`, with what the hunks make of them."""
    for hunk in group:
        yield from _marked("context", b" ", old[start : hunk.old_start])
        yield from _marked("removed", b"-", old[hunk.old_start : hunk.old_end])
        yield from _marked("added", b"+", new[hunk.new_start : hunk.new_end])
        start = hunk.old_end
    yield from _marked("context", b" ", old[start:end])


def _groups(hunks: list[Hunk], context: int) -> list[list[Hunk]]:
    """Return the hunks in groups whose context would touch."""
    groups: list[list[Hunk]] = []
    for hunk in hunks:
        if groups and hunk.old_start - groups[-1][-1].old_end <= 2 * context:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _last_heading(lines: list[bytes]) -> bytes:
    for line in reversed(lines):
        if _STARTS_A_SECTION.match(line):
            whole_characters = line[:_LONGEST_HEADING].decode(errors="ignore")
            return f" {whole_characters.rstrip()}".encode()
    return b""


def _range(start: int, end: int) -> bytes:
    if end == start:
        return b"%d,0" % start
    return b"%d" % end if end == start + 1 else b"%d,%d" % (start + 1, end - start)


def _marked(kind: LineKind, mark: bytes, lines: list[bytes]) -> Iterator[PatchLine]:
    for line in lines:
        if line.endswith(b"\n"):
            yield PatchLine(kind, mark + line)
        else:
            yield PatchLine(kind, mark + line + b"\n")
            yield PatchLine("context", b"\\ No newline at end of file\n")


def _literal(data: bytes) -> bytes:
    """Return a whole file, deflated and in base 85. A letter gives the length of each line."""
    lengths = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
    deflated = zlib.compress(data)
    lines = [b"literal %d\n" % len(data)]
    for start in range(0, len(deflated), _BINARY_LINE):
        piece = deflated[start : start + _BINARY_LINE]
        lines.append(b"%c%b\n" % (lengths[len(piece) - 1], base64.b85encode(piece, pad=True)))
    return b"".join([*lines, b"\n"])
