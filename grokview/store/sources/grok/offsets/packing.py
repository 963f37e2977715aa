"""The scans of the log, the chat and the points as pages. A page takes a millisecond or two.

A change to what a scan learns needs a new number in `shelf.FOLDER`.
"""

import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.msgpack import Decoder, decode, encode
from msgspec.structs import astuple, replace

from grokview.store.model.usage import TurnUsage
from grokview.store.sources.grok.chat.reading import ChatFile, ChatScanState, Opening
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS
from grokview.store.sources.grok.log.finding import Mentions
from grokview.store.sources.grok.log.index import LogIndex, ScanState
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.offsets.kept import Packing
from grokview.store.sources.grok.point_lines import PointLine, PointLines

_ROWS_PER_PAGE = 512
_USAGE = Span.__struct_fields__.index("usage")

_Row = TypeVar("_Row")


class _StoredSpan(Span, array_like=True):
    """A span that is stored without the names of its fields, which is quicker to read."""


class LogPacking(Packing[LogIndex]):
    """The state without its spans, then the spans, and last their usage, which no plan reads."""

    name = "log"
    file = LOG
    fields = Span.__struct_fields__

    def new(self, directory: Path) -> LogIndex:
        return LogIndex(directory)

    def pack(self, scanner: LogIndex) -> Iterator[bytes]:
        outline = scanner.outline
        state = replace(scanner.state, outline=replace(outline, spans=[]))
        yield encode((state, len(outline.spans)))
        for spans in _paged(outline.spans):
            yield encode([_row_of(span) for span in spans])
        for spans in _paged(outline.spans):
            yield encode([span.usage for span in spans])

    def unpack(self, scanner: LogIndex, pages: Iterator[bytes], is_whole: bool) -> Iterator[None]:
        scanner.state, count = decode(next(pages), type=tuple[ScanState, int])
        spans = scanner.outline.spans
        decode_spans = Decoder(list[_StoredSpan]).decode
        while len(spans) < count:
            spans += decode_spans(next(pages))
            yield
        if is_whole:
            decode_usage = Decoder(list[tuple[TurnUsage, ...]]).decode
            for some, page in zip(_paged(spans), pages, strict=True):
                for span, usage in zip(some, decode_usage(page), strict=True):
                    span.usage = usage
                    _share_words(span)
                yield


class ChatPacking(Packing[ChatFile]):
    name = "chat"
    file = CHAT
    fields = Opening.__struct_fields__

    def new(self, directory: Path) -> ChatFile:
        return ChatFile(directory)

    def pack(self, scanner: ChatFile) -> Iterator[bytes]:
        yield encode(scanner.state())
        yield from map(encode, _paged(scanner.openings))

    def unpack(self, scanner: ChatFile, pages: Iterator[bytes], is_whole: bool) -> Iterator[None]:
        scanner.resume(decode(next(pages), type=ChatScanState))
        decode_openings = Decoder(list[Opening]).decode
        for page in pages:
            scanner.openings += decode_openings(page)
            yield


class PointsPacking(Packing[PointLines]):
    name = "points"
    file = POINTS
    fields = PointLine.__struct_fields__

    def new(self, directory: Path) -> PointLines:
        return PointLines(directory / POINTS)

    def pack(self, scanner: PointLines) -> Iterator[bytes]:
        yield encode(scanner.size)
        yield from map(encode, _paged(scanner.ended))

    def unpack(self, scanner: PointLines, pages: Iterator[bytes], is_whole: bool) -> Iterator[None]:
        scanner.size = decode(next(pages), type=int)
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}
        decode_lines = Decoder(list[PointLine]).decode
        for page in pages:
            lines = decode_lines(page)
            for line in lines:  # sharing what repeats saves memory, and a garbage collection
                line.paths = shared.setdefault(line.paths, line.paths)
            scanner.ended += lines
            yield


class MentionsPacking(Packing[Mentions]):
    file = LOG

    def __init__(self, words: tuple[bytes, ...]) -> None:
        self.name = f"words-{zlib.crc32(encode(words)):08x}"
        self._words = words

    def new(self, directory: Path) -> Mentions:
        return Mentions(directory / LOG, self._words)

    def pack(self, scanner: Mentions) -> Iterator[bytes]:
        yield encode((scanner.size, scanner.offsets))

    def unpack(self, scanner: Mentions, pages: Iterator[bytes], is_whole: bool) -> Iterator[None]:
        scanner.size, scanner.offsets = decode(next(pages), type=tuple[int, list[int]])
        yield


def _row_of(span: Span) -> tuple[object, ...]:
    """Return a span's fields without its usage. Those from there on are left off if empty."""
    row = astuple(replace(span, usage=()))
    return row if any(row[_USAGE:]) else row[:_USAGE]


def _share_words(span: Span) -> None:
    """Save memory in a timeline, which keeps its spans for long."""
    span.model = sys.intern(span.model)
    span.stop_reason = span.stop_reason and sys.intern(span.stop_reason)


def _paged(rows: Sequence[_Row]) -> Iterator[Sequence[_Row]]:
    for start in range(0, len(rows), _ROWS_PER_PAGE):
        yield rows[start : start + _ROWS_PER_PAGE]
