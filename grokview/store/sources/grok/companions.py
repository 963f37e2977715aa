"""Copies the lesser files of a session into its fork."""

import re
from bisect import bisect_right
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import as_dicts, encode_document, read_object
from grokview.store.sources.grok.chat.compactions import compaction_path, read_segment
from grokview.store.sources.grok.layout import SEGMENTS, USAGE
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.usage import ended_ms, usage_document

_COMPANIONS = (
    "plan.json",
    "plan_mode.json",
    "signals.json",
    "tool_state.json",
    "announcement_state.json",
    "system_prompt.txt",
)


def copy_companions(
    records: SessionFiles, draft: Path, session_id: str, lineage: list[Span] | None
) -> None:
    """Nothing that was written after the end of `lineage` goes along, so it cannot be read."""
    source, compactions = records.directory, records.compactions
    paths = [source / name for name in _COMPANIONS]
    segments = list((source / SEGMENTS).glob("segment_*.md")) if lineage is None else []
    for span in records.outline.spans if lineage is None else lineage:
        for checkpoint in span.compactions:
            paths += filter(None, [compaction_path(source, checkpoint)])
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


def _copy_usage(
    records: SessionFiles, draft: Path, session_id: str, lineage: list[Span] | None
) -> None:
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
