"""All the work on a session that needs no database, and so can be done in any process."""

from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.model.search import Batch, Searchable
from grokview.store.search.database import Prepared, prepare


class Job(NamedTuple):
    source: Searchable
    path: str
    cursor: bytes | None


Reading = Iterator[tuple[Batch, list[Prepared]]]  # each batch, with its documents made ready


def read(job: Job) -> Reading:
    for batch in job.source.read(job.path, job.cursor):
        yield batch, prepare(batch.documents)
