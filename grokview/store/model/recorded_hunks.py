"""The edits of a file whose whole text is not known, as the parts of a patch."""

from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.model.diffing import Hunk, hunks
from grokview.store.model.diffs import FileDiff, split_lines
from grokview.store.model.entries import Diff


class RecordedHunk(NamedTuple):
    old: list[bytes]  # with the context
    new: list[bytes]
    changes: list[Hunk]  # among those lines
    place: Hunk  # of those lines in the file


def has_exact_edits(file: FileDiff) -> bool:
    """Whether its excerpts tell all that a patch has to."""
    if file.status == "deleted" or not (file.excerpts or file.old_path):
        return False
    if file.status == "added" and not file.excerpts[0].creates:
        return False
    return all(one.whole_file or (one.is_hunk and one.placements) for one in file.excerpts)


def recorded_parts(file: FileDiff) -> Iterator[FileDiff | list[RecordedHunk]]:
    """Yield each edit of the whole text, and each run of hunks that goes down the file."""
    run: list[RecordedHunk] = []
    for excerpt in file.excerpts:
        if run and (excerpt.whole_file or _start_of(excerpt) < run[-1].place.new_end):
            yield run
            run = []
        if excerpt.whole_file:
            before = ABSENT if excerpt.creates else FileState(excerpt.old.encode())
            after = ABSENT if excerpt.deletes else FileState(excerpt.new.encode())
            yield FileDiff(file.path, before, after, is_from_hunks=True)
        elif excerpt.old != excerpt.new:
            growth = run[-1].place.new_end - run[-1].place.old_end if run else 0
            run.append(_hunk(excerpt, growth))
    if run:
        yield run


def _start_of(excerpt: Diff) -> int:
    return max(0, excerpt.placements[0].line - 1)


def _hunk(excerpt: Diff, growth: int) -> RecordedHunk:
    """`growth` is how many lines the hunks above it have added."""
    old = split_lines(excerpt.old.encode())
    new = split_lines(excerpt.new.encode())
    # git applies a hunk that has no context after it only at the file's end.
    changes = hunks(old[:-1], new[:-1]) if old[-1:] == new[-1:] else hunks(old, new)
    start = _start_of(excerpt)
    place = Hunk(start - growth, start - growth + len(old), start, start + len(new))
    return RecordedHunk(old, new, changes, place)
