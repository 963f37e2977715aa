"""Finds the deleted files that came back under another name, unchanged or nearly so."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from grokview.store.disk.states import FileState
from grokview.store.model.diffs import FileDiff, split_lines

_LEAST_SIMILARITY = 0.5  # as in git
_MOST_PAIRS = 40_000  # that are compared line by line

_Pair = tuple[FileDiff, FileDiff]  # the deleted file, and the added one
_Matcher = Callable[[list[FileDiff], list[FileDiff]], Iterable[_Pair]]


def with_renames(files: Iterable[FileDiff]) -> tuple[FileDiff, ...]:
    """Return the files by path, with each such pair of a deletion and an addition as one."""
    by_path = {file.path: file for file in files}
    matchers: list[_Matcher] = [_equal_pairs, _similar_pairs]
    for matcher in matchers:
        known = [file for _, file in sorted(by_path.items()) if file.is_known]
        # An empty file is like any other empty one, which says nothing.
        deleted = [file for file in known if file.status == "deleted" and file.before.data]
        added = [file for file in known if file.status == "added" and file.after.data]
        for old, new in matcher(deleted, added):
            if old.path in by_path and by_path[new.path] is new:
                del by_path[old.path]
                by_path[new.path] = _renamed(old, new)
    return tuple(file for _, file in sorted(by_path.items()))


def similarity(before: FileState, after: FileState) -> float:
    """Return the share of the larger one's bytes that are in lines which both have."""
    if before.data == after.data:
        return 1.0
    return min(0.99, _shared(_weights(before), _weights(after)))


def _renamed(old: FileDiff, new: FileDiff) -> FileDiff:
    calls = {(step.prompt_index, step.call_id): step for step in (*old.steps, *new.steps)}
    return replace(
        new,
        before=old.before,
        old_path=old.path,
        mixed=old.mixed or new.mixed,
        steps=tuple(sorted(calls.values(), key=lambda step: step.prompt_index or 0)),
    )


def _equal_pairs(deleted: list[FileDiff], added: list[FileDiff]) -> Iterable[_Pair]:
    """Of several equal files, those that kept their name go together."""
    for by_name in (True, False):
        waiting: dict[object, list[FileDiff]] = defaultdict(list)
        for old in reversed(deleted):
            waiting[_identity(old.path, old.before, by_name)].append(old)
        unpaired = []
        for new in added:
            if equals := waiting[_identity(new.path, new.after, by_name)]:
                yield equals.pop(), new
            else:
                unpaired.append(new)
        added = unpaired
        deleted = [old for equals in waiting.values() for old in reversed(equals)]


def _identity(path: str, state: FileState, by_name: bool) -> tuple[object, ...]:
    return state.data, state.is_link, os.path.basename(path) if by_name else ""


def _similar_pairs(deleted: list[FileDiff], added: list[FileDiff]) -> Iterable[_Pair]:
    """Return the pairs of text files that are alike enough, the most alike first."""
    deleted = [old for old in deleted if not old.is_binary and not old.before.is_link]
    added = [new for new in added if not new.is_binary and not new.after.is_link]
    if not deleted or not added or len(deleted) * len(added) > _MOST_PAIRS:
        return []
    new_weights = [_weights(new.after) for new in added]
    scored = []
    for old in deleted:
        old_weights = _weights(old.before)
        for new, weights in zip(added, new_weights, strict=True):
            score = _shared(old_weights, weights)
            if score >= _LEAST_SIMILARITY:
                scored.append((score, (old, new)))
    scored.sort(key=lambda scored_pair: -scored_pair[0])
    return [pair for _, pair in scored]


def _weights(state: FileState) -> Counter[bytes]:
    """Return how many of a file's bytes each of its different lines takes."""
    counts = Counter(split_lines(state.data))
    return Counter({line: len(line) * count for line, count in counts.items()})


def _shared(one: Counter[bytes], other: Counter[bytes]) -> float:
    common = sum(min(one[line], other[line]) for line in one.keys() & other.keys())
    return common / max(one.total(), other.total()) if common else 0.0
