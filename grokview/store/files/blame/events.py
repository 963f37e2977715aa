"""What one session knows of files, in the form that blame replays and caches.

The cache stores these structs by the order of their fields.
"""

import math
from typing import Literal

from msgspec import Struct

from grokview.store.files.blame.prints import Prints

# wrote: the agent made `after` of `before`.
# fragment: the same, but the two are only a piece of the file, and its place is not known.
# hunk: the same, of whole lines. It is placed before the events are replayed.
# moved: the file `moved_from` came here, and nothing recorded its lines. Likewise.
# carried: a command of the agent's brought lines from elsewhere, as `git stash pop` and `cp` do.
# reverted: a revert gave back lines that the file had before.
# seen: the file held `before`, and then `after`. Nothing proves who changed it.
# taken_back: the agent made an edit here that a rewind has since removed.
EventKind = Literal[
    "wrote", "fragment", "hunk", "moved", "carried", "reverted", "seen", "taken_back"
]


class Call(Struct, array_like=True, frozen=True):
    edit_id: str  # the same in every fork
    call_id: str
    prompt_index: int | None
    position: int | None = None
    abandoned: bool = False
    has_unique_id: bool = False


class Event(Struct, array_like=True):
    """One thing that happened to a file. None is a state that is not known."""

    kind: EventKind
    time: float
    before: Prints | None = None
    after: Prints | None = None
    call: Call | None = None
    last_seen: float = math.inf  # its states may lack what others wrote after this time
    moved_from: str = ""  # the file that held `before`, if it was not this one
    last_lines_kept: int = 0  # so many, at least, lie after the edited piece
    is_worked_backwards: bool = False  # from a later state, so they may hold later changes
    line: int = 0  # at which a hunk began, if that was recorded


class Copy(Struct, array_like=True, frozen=True):
    """A command that reads as if it copied or moved a file or a directory."""

    time: float
    source: str
    target: str


class Touched(Struct, array_like=True):
    """The files that a session has events of."""

    contents: dict[str, bytes]  # by real path: the digests of the states that each had, joined
    copies: list[Copy]
