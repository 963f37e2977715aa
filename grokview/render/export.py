"""A whole conversation as a document, written as it is read."""

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator

from grokview.render import export_markdown
from grokview.store.progress import Progress, unreported
from grokview.store.timeline.conversation import Conversation

_BLOCK = 1 << 18
_WORTH_TWO_PROCESSES = 1 << 24  # bytes of log


def exported(conversation: Conversation, file_format: str, progress: Progress) -> Iterator[bytes]:
    if file_format == "html":
        from grokview.render.export_html import document

        yield from _in_blocks(document(conversation, conversation.everything(progress)))
        return
    yield export_markdown.title_page(conversation).encode()
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if can_fork and conversation.index.size > _WORTH_TWO_PROCESSES:
        yield from _markdown_in_halves(conversation, progress)
    else:
        yield from _markdown(conversation, slice(0, None), progress)


def _markdown(conversation: Conversation, part: slice, progress: Progress) -> Iterator[bytes]:
    entries = conversation.everything(progress, part)
    return _in_blocks(export_markdown.body(entries, conversation.session))


def _markdown_in_halves(conversation: Conversation, progress: Progress) -> Iterator[bytes]:
    """A child process writes the second half aside. If it fails, this one does that too."""
    middle = len(conversation.blocks) // 2 + 1
    second = slice(middle, None)
    with tempfile.TemporaryFile() as aside:
        child = os.fork()
        if not child:
            try:
                aside.writelines(_markdown(conversation, second, unreported))
                aside.flush()
                os._exit(0)
            finally:
                os._exit(1)
        try:
            yield from _markdown(conversation, slice(0, middle), progress)
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            failed = os.waitpid(child, 0)[1]
        aside.seek(0)
        written = iter(lambda: aside.read(_BLOCK), b"")
        yield from _markdown(conversation, second, progress) if failed else written


def _in_blocks(parts: Iterable[str]) -> Iterator[bytes]:
    block, size = [], 0
    for part in parts:
        block.append(part)
        size += len(part)
        if size > _BLOCK:
            yield "".join(block).encode()
            block, size = [], 0
    yield "".join(block).encode()
