"""The snapshots on one line of `rewind_points.jsonl`: reading them, and writing them."""

from dataclasses import dataclass, replace
from pathlib import Path

from grokview.store.disk.formats import DamagedFormatError, validated
from grokview.store.disk.values import Json, as_dict, as_str, encode_line
from grokview.store.model.clock import parse_time
from grokview.store.sources.grok.layout import POINTS

# When a rewind leaves a file as it is, its snapshots are carried over into an earlier point.
# grok's own fields then keep only the first and the last content, which would hide the user's
# edits in between. This field of ours keeps every pair. grok ignores it.
CARRIED_FIELD = "grokview_steps_v1"


@dataclass(frozen=True, slots=True)
class SnapshotPair:
    """One file before a turn's first edit of it, and at the turn's end. None is no file."""

    path: str
    before: str | None
    after: str | None
    before_at: str
    after_at: str
    origin: str  # the key of that turn's span
    edit_ids: tuple[str, ...] = ()  # the logged calls between the two, once they are known

    @property
    def start(self) -> float:
        return parse_time(self.before_at) or 0.0

    @property
    def end(self) -> float:
        return parse_time(self.after_at) or self.start


def pairs_of(point: Json, origin: str) -> list[SnapshotPair]:
    """Return a point's pairs. `origin` is the key of the turn that the point belongs to."""
    created_at = as_str(point.get("created_at"))
    afters = as_dict(point.get("after_snapshots"))
    carried = as_dict(point.get(CARRIED_FIELD))
    pairs = []
    for path, snapshot in as_dict(point.get("file_snapshots")).items():
        before = as_dict(snapshot)
        after = as_dict(afters.get(path))
        if "content" not in before or not isinstance(before["content"], str | None):
            continue  # a wrong type must not be taken for a file that did not exist
        whole = SnapshotPair(
            path,
            before=before["content"],
            after=after["content"] if isinstance(after.get("content"), str) else None,
            before_at=as_str(before.get("captured_at")) or created_at,
            after_at=as_str(after.get("captured_at")) or created_at,
            origin=origin,
        )
        pairs += _parts_of(whole, carried.get(path)) or [whole]
    return pairs


def _parts_of(whole: SnapshotPair, stored: object) -> list[SnapshotPair]:
    """Return the pairs of our own field, unless they are damaged or no longer add up to grok's."""
    if not stored or not isinstance(stored, list):
        return []
    try:
        parts = [
            validated(SnapshotPair, {**as_dict(part), "path": whole.path}, Path(POINTS), advice="")
            for part in stored
        ]
    except DamagedFormatError:
        return []
    add_up = parts[0].before == whole.before and parts[-1].after == whole.after
    return parts if add_up else []


def encode_point(point: Json, pairs: list[SnapshotPair], keep_apart: bool = True) -> bytes:
    """Return a point's line with these snapshots. `keep_apart` adds our own field."""
    by_path: dict[str, list[SnapshotPair]] = {}
    for pair in sorted(pairs, key=_path):
        by_path.setdefault(pair.path, []).append(pair)
    old_befores = as_dict(point.get("file_snapshots"))
    old_afters = as_dict(point.get("after_snapshots"))
    befores = {}
    afters = {}
    for path, parts in by_path.items():
        befores[path] = _snapshot(old_befores, path, parts[0].before, parts[0].before_at)
        afters[path] = _snapshot(old_afters, path, parts[-1].after, parts[-1].after_at)
    point = {**point, "file_snapshots": befores, "after_snapshots": afters}
    if by_path and keep_apart:
        point[CARRIED_FIELD] = {path: list(map(_stored, parts)) for path, parts in by_path.items()}
    else:
        point.pop(CARRIED_FIELD, None)
    return encode_line(point)


def _path(pair: SnapshotPair) -> str:
    return pair.path


def _snapshot(old: Json, path: str, content: str | None, captured_at: str) -> Json:
    """Fields that we do not know stay as they were."""
    return {**as_dict(old.get(path)), "path": path, "content": content, "captured_at": captured_at}


def _stored(pair: SnapshotPair) -> Json:
    return {
        "before": pair.before,
        "after": pair.after,
        "before_at": pair.before_at,
        "after_at": pair.after_at,
        "origin": pair.origin,
        "edit_ids": pair.edit_ids,
    }


def condensed(pairs: list[SnapshotPair]) -> list[SnapshotPair]:
    """Join the pairs that follow on from each other, for turns that no cut can part any more."""
    joined: list[SnapshotPair] = []
    for pair in sorted(pairs, key=_path):
        if joined and _follows_on(joined[-1], pair):
            edit_ids = joined[-1].edit_ids + pair.edit_ids
            joined[-1] = replace(
                joined[-1], after=pair.after, after_at=pair.after_at, edit_ids=edit_ids
            )
        else:
            joined.append(pair)
    return joined


def _follows_on(first: SnapshotPair, second: SnapshotPair) -> bool:
    have_edits = bool(first.edit_ids and second.edit_ids)
    return have_edits and first.path == second.path and first.after == second.before
