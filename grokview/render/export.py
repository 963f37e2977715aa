"""A whole conversation as a document, written as it is read."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal

from grokview.render import export_markdown
from grokview.store.api import Store
from grokview.store.model.conversation import Conversation
from grokview.store.model.progress import Progress

ExportFormat = Literal["md", "html"]

_BLOCK_SIZE = 256 * 1024  # in characters


def exported(
    store: Store, conversation: Conversation, file_format: ExportFormat, progress: Progress
) -> Iterator[bytes]:
    """Yield the document in blocks of UTF-8."""
    if file_format == "html":
        from grokview.render.export_html import document

        yield from _in_blocks(document(conversation, conversation.everything(progress)))
        return
    yield export_markdown.title_page(conversation).encode()
    yield from store.rendered(conversation, partial(_markdown, conversation), progress)


def _markdown(conversation: Conversation, part: slice, progress: Progress) -> Iterator[bytes]:
    entries = conversation.everything(progress, part)
    return _in_blocks(export_markdown.body(entries, conversation.session))


def _in_blocks(parts: Iterable[str]) -> Iterator[bytes]:
    block = []
    size = 0
    for part in parts:
        block.append(part)
        size += len(part)
        if size > _BLOCK_SIZE:
            yield "".join(block).encode()
            block = []
            size = 0
    yield "".join(block).encode()
