"""The searchable text of the output that grok keeps outside its log."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from grokview.store.disk.stamps import stamp
from grokview.store.disk.values import encodable
from grokview.store.model.output_file import BLOCK_BYTES, OutputFile
from grokview.store.model.search import Document
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.said import without_colours


class IndexedFile(msgspec.Struct):
    """A call's file, and how far it has been read. The search index stores it."""

    call_id: str
    path: bytes
    position: int  # of its call
    prompt_index: int | None
    may_grow: bool
    read_to: int = 0


class OutputIndexer:
    """Reads the files of new calls, and what those of running commands have gained."""

    def __init__(self, growing: list[IndexedFile]) -> None:
        self._files = {file.call_id: file for file in growing}

    def note(self, entries: list[GrokEntry]) -> None:
        for entry in entries:
            call = entry.tool
            if call is None:
                continue
            if call.kind == "execute":
                self._files.pop(call.id, None)  # it wrote over that of an earlier namesake
            if file := call.output_file():
                path = os.fsencode(file.path)
                may_grow = call.in_background or call.result is None
                place = entry.position, entry.prompt_index
                self._files[call.id] = IndexedFile(call.id, path, *place, may_grow)

    def documents(self) -> Iterator[Document]:
        """Yield a document for each block that is new or has grown."""
        for indexed in self._files.values():
            path = Path(os.fsdecode(indexed.path))
            found = stamp(path)
            if found is None or found.size <= indexed.read_to:
                continue
            file = OutputFile(path, found.size)
            # The line that was last read may have been unfinished, and have begun a block earlier.
            first_block = max(0, indexed.read_to // BLOCK_BYTES - 1)
            for start in range(first_block * BLOCK_BYTES, file.size, BLOCK_BYTES):
                key = encodable(f"{path.name}@{start}")
                text = without_colours(file.text(start, start + BLOCK_BYTES))
                yield Document(key, "output", text, indexed.position, indexed.prompt_index)
            indexed.read_to = file.size

    def growing(self) -> list[IndexedFile]:
        return [file for file in self._files.values() if file.may_grow]
