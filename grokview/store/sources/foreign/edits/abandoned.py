"""Which edits of abandoned turns were left in the files.

No record says whether a rewind put the files back. It did if the next turn found a file just as an
abandoned one had.
"""

from dataclasses import replace
from typing import NamedTuple

from grokview.store.sources.foreign.edits.work import Work, edits_among


class Aftermath(NamedTuple):
    standing: list[Work]
    taken_back: dict[str, dict[str, float]]  # as in `Rewound`


def after_rewinds(abandoned: list[Work], following: Work) -> Aftermath:
    """`abandoned` has turns in the order in which they ran, and `following` the one after them."""
    standing = [replace(work, clues={}) for work in abandoned]
    taken_back: dict[str, dict[str, float]] = {}
    for path in {path for work in abandoned for path in work.clues}:
        left = _left_in(path, [*abandoned, following])
        for place, work in enumerate(abandoned):
            clues = work.clues.get(path, [])
            if place in left:
                standing[place].clues[path] = clues
                continue
            for edit in edits_among(clues):
                taken_back.setdefault(path, {})[edit.id] = edit.time
    return Aftermath(standing, taken_back)


def _left_in(path: str, turns: list[Work]) -> list[int]:
    """Return the places of the turns before the last whose edits of a file still stood then."""
    left: list[int] = []
    for place, work in enumerate(turns):
        found = work.first_state(path)
        for depth, earlier in enumerate(left):
            then = turns[earlier].first_state(path)
            if found and then and found.matches(then):
                del left[depth:]
                break
        if place < len(turns) - 1 and edits_among(work.clues.get(path, [])):
            left.append(place)
    return left
