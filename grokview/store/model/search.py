"""What the search index asks of a source, and what it answers with."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, Protocol

from grokview.store.model.session import Bound, Session

Field = Literal["title", "prompt", "reply", "output"]
FIELDS: tuple[Field, ...] = ("title", "prompt", "reply", "output")  # from the highest rank down


class Document(NamedTuple):
    key: str  # a later document with the same key replaces this one
    field: Field
    text: str
    position: int = -1  # where the session's reader can find it again
    prompt_index: int | None = None
    tool: str = ""
    files: tuple[str, ...] = ()


class Bookmark(NamedTuple):
    """Where a reading ended."""

    cursor: bytes
    abandoned: list[tuple[int, int]]  # ranges of positions


class Batch(NamedTuple):
    documents: list[Document]
    share: float  # of the session, read so far
    restart: bool = False  # forget the session's earlier documents first
    bookmark: Bookmark | None = None  # on the last batch


class Hit(NamedTuple):
    session: Session
    snippet: str
    highlights: list[tuple[int, int]]  # ranges in `snippet`
    field: Field = "title"
    prompt_index: int | None = None
    abandoned: bool = False
    position: int = -1


class Answer(NamedTuple):
    hits: list[Hit]
    warnings: list[str]
    advice: str  # what to try, if there is no hit
    hidden_by: frozenset[Bound]  # which keep some sessions of other tools out of the index


class Searchable(Protocol):
    """After `versions` it may be pickled, for copies in other processes to `read`."""

    warnings: list[str]
    hidden_by: frozenset[Bound]

    def versions(self) -> dict[str, str]:
        """Each session's path, with a text that changes whenever the session does."""

    def session(self, path: str) -> Session: ...

    def skim(self, path: str) -> Iterable[Document]:
        """The session's prompts, found quickly, to answer from until it has been read."""

    def read(self, path: str, cursor: bytes | None) -> Iterator[Batch]:
        """What the session has gained since the reading that gave `cursor`."""
