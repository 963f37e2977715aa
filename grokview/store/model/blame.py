"""Who wrote each line of a file."""

from typing import NamedTuple

from grokview.store.model.session import Session


class Writer(NamedTuple):
    """The call that wrote a line."""

    session: Session
    prompt_index: int | None  # None if a rewind has abandoned its turn
    time: float
    call_id: str = ""
    abandoned: bool = False
    position: int | None = None  # of an abandoned turn, as in `Turn`, if the session has it

    @property
    def turn(self) -> tuple[str, int | None, int | None]:
        """What all the calls of one turn have in common."""
        return self.session.path, self.prompt_index, self.position


class BlamedLine(NamedTuple):
    line: int  # from 1
    text: str  # without its ending
    writer: Writer | None = None

    @property
    def session_id(self) -> str | None:
        return self.writer.session.id if self.writer else None

    @property
    def prompt_index(self) -> int | None:
        return self.writer.prompt_index if self.writer else None

    @property
    def abandoned(self) -> bool:
        return self.writer is not None and self.writer.abandoned


class Blame(NamedTuple):
    path: str  # the real one
    lines: list[BlamedLine]
    warnings: list[str]
