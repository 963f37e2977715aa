"""Copies a session's log, and the files that go with it, into a fork."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

from grokview.store.catalog.usage import ended_ms, usage_document
from grokview.store.chat.compactions import checkpoint_path, read_segment
from grokview.store.disk import writing
from grokview.store.disk.lines import read_lines, whole_line
from grokview.store.disk.values import as_dicts, encode_document, encode_line, read_object
from grokview.store.layout import SEGMENTS, USAGE
from grokview.store.log.spans import Range, Span
from grokview.store.progress import Progress
from grokview.store.travel.records import Records
from grokview.store.travel.settled import SETTLED

_COMPANIONS = (
    *("plan.json", "plan_mode.json", "signals.json", "tool_state.json"),
    *("announcement_state.json", "system_prompt.txt", SETTLED),
)
_SESSION_ID = re.compile(rb'("sessionId"\s*:\s*")[^"\\]*')
_BLOCK = 1 << 20


class LogCopy:
    """The log under a new id: all of it, or one lineage. Damaged lines go along as they are."""

    def __init__(self, records: Records, session_id: str, lineage: list[Span] | None) -> None:
        self.line_count = 0
        self._index = records.index
        self._id = session_id.encode()
        self._old_field = b'"sessionId":' + encode_line(records.session.id).rstrip()
        self._ranges = [(0, records.index.size)] if lineage is None else _ranges_of(lineage)
        self._filtered = set(records.index.state.not_inherited)

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        total = max(1, sum(end - start for start, end in self._ranges))
        new_field = b'"sessionId":"' + self._id + b'"'
        block: list[bytes] = []
        done, flush_at = 0, _BLOCK
        for first, last in self._ranges:
            for start, end, line in read_lines(self._index.path, first, last) if last else ():
                done += end - start
                if start in self._filtered or (line is not None and line.isspace()):
                    continue
                self.line_count += 1
                if line is None:
                    yield b"".join(block)
                    block.clear()
                    yield from self._raw(start, end)
                    continue
                renamed = line.replace(self._old_field, new_field, 1)
                if renamed is line or line[0] != 123 or line[-1] != 10:
                    renamed = whole_line(_SESSION_ID.sub(rb"\g<1>" + self._id, line, 1))
                block.append(renamed)
                if done >= flush_at:
                    flush_at = done + _BLOCK
                    progress(done / total)
                    yield b"".join(block)
                    block.clear()
        yield b"".join(block)

    def _raw(self, start: int, end: int) -> Iterator[bytes]:
        with open(self._index.path, "rb") as file:
            file.seek(start)
            while block := file.read(min(_BLOCK, end - file.tell())):
                yield block


def _ranges_of(lineage: list[Span]) -> list[Range]:
    ranges: list[Range] = []
    for span in lineage:
        if ranges and ranges[-1][1] == span.start:
            ranges[-1] = ranges[-1][0], span.end
        elif span.end > span.start:
            ranges.append((span.start, span.end))
    # Results that came in late lie in the next span, which the fork may not have.
    if lineage:
        ranges += [late for span in lineage for late in span.late if late[0] >= lineage[-1].end]
    return ranges


def copy_companions(
    records: Records, draft: Path, session_id: str, lineage: list[Span] | None
) -> None:
    """Nothing that was written after the end of `lineage` goes along, so it cannot be read."""
    source, compactions = records.directory, records.compactions
    paths = [source / name for name in _COMPANIONS]
    segments = list((source / SEGMENTS).glob("segment_*.md")) if lineage is None else []
    for span in records.outline.spans if lineage is None else lineage:
        for checkpoint in span.checkpoints:
            paths += filter(None, [checkpoint_path(source, checkpoint)])
            paths += compactions.request_files(checkpoint)
            if lineage is not None:
                segments += filter(None, [compactions.segment_path(checkpoint)])
    for path in dict.fromkeys(paths + segments):
        if path.is_file() and not path.is_symlink() and _is_inside(path, source):
            target = draft / path.relative_to(source)
            writing.make_private_directory(target.parent)
            writing.write_new(target, path.read_bytes())
    if (draft / SEGMENTS).is_dir():
        index = read_segment(source / SEGMENTS / "INDEX.md").splitlines(keepends=True)
        names = {path.name for path in segments}
        rows = [row for row in index if set(re.findall(r"segment_\d+\.md", row)) <= names]
        writing.write_new(draft / SEGMENTS / "INDEX.md", "".join(rows).encode())
    _copy_usage(records, draft, session_id, lineage)


def _is_inside(path: Path, directory: Path) -> bool:
    return path.parent == directory or not path.parent.is_symlink()


def _copy_usage(records: Records, draft: Path, session_id: str, lineage: list[Span] | None) -> None:
    usage = read_object(records.directory / USAGE)
    if usage is None:
        return
    if lineage is not None:
        timed = [span for span in records.outline.spans if span.time_ms]
        starts, kept = [span.time_ms for span in timed], {span.position for span in lineage}
        turns = [
            turn
            for turn in as_dicts(usage.get("turns"))
            if (place := bisect_right(starts, ended_ms(turn) - 1))
            and timed[place - 1].position in kept
        ]
        if not turns:
            return
        usage = usage_document(session_id, turns)
    writing.write_new(draft / USAGE, encode_document({**usage, "sessionId": session_id}))
