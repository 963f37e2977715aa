"""A whole conversation as a document, written as it is read."""

from collections.abc import Iterator

from grokview.store.progress import Progress
from grokview.store.timeline.conversation import Conversation

FORMATS = ("md", "html")
_BLOCK = 1 << 18


def exported(conversation: Conversation, file_format: str, progress: Progress) -> Iterator[bytes]:
    if file_format == "html":
        from grokview.render.export_html import document
    else:
        from grokview.render.export_markdown import document
    parts, size = [], 0
    for part in document(conversation, conversation.everything(progress)):
        parts.append(part)
        size += len(part)
        if size > _BLOCK:
            yield "".join(parts).encode()
            parts, size = [], 0
    yield "".join(parts).encode()
