"""Copies the lesser files of a session into its fork."""

import re
from bisect import bisect_left
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, as_dicts, encode_document, read_object
from grokview.store.sources.grok.chat.compactions import (
    compaction_path,
    read_segment,
    segment_paths,
)
from grokview.store.sources.grok.layout import SEGMENT_INDEX, SEGMENTS, SYSTEM_PROMPT, USAGE
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.usage import ended_ms, usage_document

_COMPANIONS = (
    "plan.json",
    "signals.json",
    "tool_state.json",
    "announcement_state.json",
    SYSTEM_PROMPT,
)


def copy_companions(
    stored: SessionFiles, draft: Path, session_id: str, lineage: list[Span] | None
) -> None:
    """Copy the files of a whole session or, given a lineage, only of that.

    What was written after a lineage's end is left out, so that the fork's model cannot read it.
    """
    source = stored.directory
    spans = stored.outline.spans if lineage is None else lineage
    segments = segment_paths(source) if lineage is None else _segments_of(stored, lineage)
    paths = [source / name for name in _COMPANIONS] + _compaction_files(stored, spans) + segments
    for path in dict.fromkeys(paths):
        if _is_own_file(path, source):
            target = draft / path.relative_to(source)
            writing.make_private_directory(target.parent)
            writing.write_new(target, path.read_bytes())
    if (draft / SEGMENTS).is_dir():
        _copy_segment_index(source, draft, segments)
    _copy_usage(stored, draft, session_id, lineage)


def _compaction_files(stored: SessionFiles, spans: list[Span]) -> list[Path]:
    """Return the compaction files and the requests of the compactions in these spans."""
    paths = []
    for span in spans:
        for compaction in span.compactions:
            path = compaction_path(stored.directory, compaction)
            if path:
                paths.append(path)
            paths += stored.compactions.request_files(compaction)
    return paths


def _segments_of(stored: SessionFiles, spans: list[Span]) -> list[Path]:
    paths = []
    for span in spans:
        for compaction in span.compactions:
            path = stored.compactions.segment_path(compaction)
            if path:
                paths.append(path)
    return paths


def _is_own_file(path: Path, directory: Path) -> bool:
    """Whether a path is a regular file, with no link between it and the session's directory."""
    if not path.is_file() or path.is_symlink():
        return False
    return path.parent == directory or not path.parent.is_symlink()


def _copy_segment_index(source: Path, draft: Path, segments: list[Path]) -> None:
    """Copy the index, less the rows that name any segment but these."""
    names = {path.name for path in segments}
    rows = read_segment(source / SEGMENTS / SEGMENT_INDEX).splitlines(keepends=True)
    kept = [row for row in rows if names.issuperset(re.findall(r"segment_\d+\.md", row))]
    writing.write_new(draft / SEGMENTS / SEGMENT_INDEX, "".join(kept).encode())


def _copy_usage(
    stored: SessionFiles, draft: Path, session_id: str, lineage: list[Span] | None
) -> None:
    usage = read_object(stored.directory / USAGE)
    if usage is None:
        return
    if lineage is not None:
        turns = _turns_within(lineage, as_dicts(usage.get("turns")), stored.outline.spans)
        if not turns:
            return
        usage = usage_document(session_id, turns)
    writing.write_new(draft / USAGE, encode_document({**usage, "sessionId": session_id}))


def _turns_within(lineage: list[Span], turns: list[Json], all_spans: list[Span]) -> list[Json]:
    """Return a lineage's turns of `usage.json`. Each is of the last span begun before it ended."""
    timed = [span for span in all_spans if span.time_ms]
    starts = [span.time_ms for span in timed]
    positions = {span.position for span in lineage}
    kept = []
    for turn in turns:
        spans_begun = bisect_left(starts, ended_ms(turn))
        if spans_begun and timed[spans_begun - 1].position in positions:
            kept.append(turn)
    return kept
