"""grok's sessions as the search index reads them. Asking what has changed loads no parser."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from grokview.store.disk.posix import stat_in
from grokview.store.disk.writing import opened
from grokview.store.model.errors import describe
from grokview.store.model.search import Batch, Document
from grokview.store.model.session import Bound, Session
from grokview.store.sources.grok.layout import CHAT, LOG, SUMMARY, subdirectories


class GrokSearchable:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.warnings: list[str] = []
        self.hidden_by: frozenset[Bound] = frozenset()

    def versions(self) -> dict[str, str]:
        found: dict[str, str] = {}
        self.warnings = []
        for group in subdirectories(str(self._root), self.warnings):
            try:
                found |= _versions_in(group)
            except FileNotFoundError:
                continue
            except OSError as error:
                self.warnings.append(f"Cannot read {describe(error)}.")
        return found

    def session(self, path: str) -> Session:
        from grokview.store.sources.grok.summary import read_session

        return read_session(path)

    def skim(self, path: str) -> Iterable[Document]:
        from grokview.store.sources.grok.search_text import skim_prompts

        return skim_prompts(Path(path))

    def read(self, path: str, cursor: bytes | None) -> Iterator[Batch]:
        from grokview.store.sources.grok.search_text import read_batches

        return read_batches(Path(path), cursor)


def _versions_in(group: str) -> dict[str, str]:
    found = {}
    # Relative to an open directory, the kernel has far less of each path to walk.
    with opened(group, os.O_RDONLY) as base:
        for name in os.listdir(base):
            if name[0] != "." and (version := _version(base, name)):
                found[f"{group}/{name}"] = version
    return found


def _version(base: int, name: str) -> str | None:
    """Return a text that changes with a session's files, or None if it has none.

    Every search asks this of every session, so it makes no `Stamp`s.
    """
    facts: tuple[int, ...] = ()
    for file in (SUMMARY, LOG, CHAT):
        try:
            status = stat_in(base, f"{name}/{file}")
        except OSError:
            continue
        facts += (status.st_ino, status.st_size, status.st_mtime_ns)
        if file == LOG and status.st_size:
            break  # the chat history is indexed only if there is no log
    return str(hash(facts)) if facts else None
