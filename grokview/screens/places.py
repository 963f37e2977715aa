"""How any screen opens a session at a turn or a call, without importing another screen."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from grokview.store.api import SessionChanges
    from grokview.store.model.comparison import Comparison
    from grokview.store.model.conversation import Conversation, Turn
    from grokview.store.model.session import Session


class Spot(NamedTuple):
    """A place in a session. What is left out, or is not there, gives way to what is around it."""

    session: Session
    prompt_index: int | None = None
    call_id: str = ""
    subagent_id: str = ""  # if a subagent made the call: its row then stands for the call
    path: str = ""  # of a changed file, as `FileDiff` has it
    conversation: Conversation | None = None  # the session's, if it is open: saves reading it again
    changes: SessionChanges | None = None  # likewise, the reader of that conversation's changes
    position: int | None = None  # of a turn, even an abandoned one, in place of `prompt_index`

    def is_in(self, turn: Turn) -> bool:
        if self.position is not None:
            return turn.holds(self.position)
        is_numbered = self.prompt_index is not None and turn.branch is None
        return is_numbered and turn.prompt_index == self.prompt_index


class Navigator(Protocol):
    """It opens each screen over the present one, to which going back returns."""

    def open_timeline(self, spot: Spot) -> None: ...

    def open_changes(self, spot: Spot) -> None: ...

    def open_details(self, session: Session) -> None: ...

    def load_changes_screen(self) -> None:
        """Only load its code, from any thread, so that it then opens at once."""

    def open_comparison(self, comparison: Comparison) -> None: ...
