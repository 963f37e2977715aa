"""A session's timeline, read a turn at a time and from its end."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grokview.store.model.entries import Compaction, Entry
from grokview.store.model.progress import Progress, Slices, unreported
from grokview.store.model.session import Session, count_inherited
from grokview.store.model.usage import TurnUsage, Usage

if TYPE_CHECKING:
    from grokview.store.model.sent import ModelView

_WHOLE = slice(None)


class Transcript(NamedTuple):
    """A whole conversation, read at once."""

    session: Session
    prompt_count: int
    entries: list[Entry]
    warnings: list[str]


class TurnEnd(NamedTuple):
    position: int  # entries that lie past it came after the turn, such as a compaction
    elapsed_ms: int | None


class Turn(ABC):
    """A prompt with all that followed it, or a stretch that has no prompt. It may be growing."""

    __slots__ = ()

    @property
    @abstractmethod
    def position(self) -> int:
        """Where it begins in its source. Positions rise, and mean nothing else."""

    @property
    @abstractmethod
    def is_prompt(self) -> bool: ...

    @property
    @abstractmethod
    def prompt_index(self) -> int | None:
        """The number of its prompt, or of the last one before it."""

    @property
    @abstractmethod
    def time(self) -> float:
        """When it began, or 0. A fork's copy of it has the same time."""

    @property
    @abstractmethod
    def branch(self) -> int | None:
        """The number of the abandoned branch that it is on."""

    @property
    @abstractmethod
    def preview(self) -> str:
        """The first words of its prompt."""

    @property
    @abstractmethod
    def reason(self) -> str | None:
        """Why the prompt was sent, if nobody typed it."""

    @property
    @abstractmethod
    def last_command_failed(self) -> bool: ...

    @property
    @abstractmethod
    def was_interrupted(self) -> bool: ...

    @property
    @abstractmethod
    def compactions(self) -> list[Compaction]: ...

    @property
    @abstractmethod
    def usage(self) -> list[TurnUsage]:
        """What it is recorded to have spent."""

    @property
    @abstractmethod
    def end(self) -> TurnEnd | None:
        """Its end, if that is among what has been read of it."""

    @property
    @abstractmethod
    def unread_bytes(self) -> int:
        """How much `entries` would have to read first."""

    @abstractmethod
    def holds(self, position: int) -> bool:
        """Whether an entry's or a search hit's position lies in it."""

    @abstractmethod
    def read(self) -> Slices:
        """Read it in slices, so that `entries` then answers at once."""

    @abstractmethod
    def entries(self) -> Sequence[Entry]:
        """Return its entries: the same list for as long as nothing in it has changed."""

    @abstractmethod
    def entries_so_far(self) -> Sequence[Entry]:
        """Return what `entries` last gave, without reading any more."""


@dataclass(frozen=True, eq=False)
class Branch:
    """The turns that one rewind abandoned."""

    number: int
    position: int
    turns: Sequence[Turn]
    entry: Entry  # the row that stands for it


class Conversation(ABC):
    def __init__(self, session: Session) -> None:
        self.session = session
        self.revision = 0  # rises whenever a refresh finds a change
        self.is_running = False  # whether a call without a result may yet get one
        self.interruption: str | None = None  # a warning, if a rewind of it was killed
        self.parts: list[Turn | Branch] = []  # in reading order; a new list when they change
        self.branches: list[Branch] = []  # by number

    @property
    def folder(self) -> Path:
        """The directory in which its files grow."""
        return self.session.directory

    @property
    @abstractmethod
    def is_provisional(self) -> bool:
        """Whether only its end has been read, so that the prompts' numbers may yet change."""

    @property
    @abstractmethod
    def prompt_count(self) -> int: ...

    @property
    @abstractmethod
    def context_tokens(self) -> int | None: ...

    @property
    @abstractmethod
    def size(self) -> int:
        """The bytes that it takes in its source."""

    @abstractmethod
    def refresh(self) -> Slices:
        """Catch up with the files. Until the last slice, readers still get the old picture."""

    @abstractmethod
    def head(self) -> Sequence[Entry]:
        """Return what precedes the first turn."""

    @abstractmethod
    def warnings(self) -> list[str]: ...

    @abstractmethod
    def usage(self) -> Usage | None:
        """Return None while it is provisional."""

    @abstractmethod
    def model_view(self, progress: Progress = unreported) -> "ModelView":
        """Return what the model would be sent with the next prompt."""

    def turns(self) -> list[Turn]:
        """Return those that no rewind has abandoned."""
        return [part for part in self.parts if not isinstance(part, Branch)]

    def prompts(self) -> list[Turn]:
        return [turn for turn in self.turns() if turn.is_prompt]

    def inherited_prompts(self) -> int | None:
        """Return how many of a fork's prompts are copies of its parent's; None if it is no fork."""
        return count_inherited(self.session, (turn.time for turn in self.prompts()))

    def everything(self, progress: Progress = unreported, part: slice = _WHOLE) -> Iterator[Entry]:
        """Yield every entry in reading order, abandoned ones too, in bounded memory."""
        if not part.start:
            yield from self.head()
        parts = self.parts[part]
        for done, turn_or_branch in enumerate(parts):
            progress(done / len(parts))
            if isinstance(turn_or_branch, Turn):
                yield from turn_or_branch.entries()
                continue
            yield turn_or_branch.entry
            for turn in turn_or_branch.turns:
                yield from turn.entries()

    def warnings_with(self, entries: Iterable[Entry]) -> list[str]:
        """Return the warnings, with those about damage that shows only when a turn is read."""
        in_timeline = [entry.text for entry in entries if entry.kind == "warning"]
        return list(dict.fromkeys(self.warnings() + in_timeline))
