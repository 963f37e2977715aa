"""All the work on a session that needs no database, and so can be done in any process."""

from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.model.search import Bookmark, Searchable
from grokview.store.search.additions import Additions, additions_of


class Job(NamedTuple):
    source: Searchable
    path: str
    cursor: bytes | None


class ReadyBatch(NamedTuple):
    """A `Batch`, with its documents as the index takes them in."""

    additions: Additions
    share: float
    restart: bool
    bookmark: Bookmark | None


Reading = Iterator[ReadyBatch]


def read(job: Job) -> Reading:
    for batch in job.source.read(job.path, job.cursor):
        yield ReadyBatch(additions_of(batch.documents), batch.share, batch.restart, batch.bookmark)
