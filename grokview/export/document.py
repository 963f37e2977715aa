"""A conversation, or a part of one, as a document that is written as it is read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from grokview.render import export_markdown
from grokview.store.api import Store
from grokview.store.model.conversation import Conversation, Turn
from grokview.store.model.entries import Entry
from grokview.store.model.errors import UsageError
from grokview.store.model.progress import Progress

if TYPE_CHECKING:
    from grokview.export.secrets.redactor import Redactor

ExportFormat = Literal["md", "html"]

_BLOCK_SIZE = 256 * 1024


class Extent(NamedTuple):
    """How much of a conversation goes into its document. Either limit drops abandoned turns."""

    prompts: tuple[int, int] | None = None  # the first and the last
    brief: bool = False  # typed prompts and replies only


def format_of(file_name: str, otherwise: ExportFormat = "md") -> ExportFormat:
    if file_name.lower().endswith((".html", ".htm")):
        return "html"
    return "md" if file_name.lower().endswith(".md") else otherwise


def check_extent(conversation: Conversation, extent: Extent) -> None:
    if extent.prompts is None:
        return
    first, last = extent.prompts
    count = conversation.prompt_count
    if not 0 <= first <= last < count:
        has = f"Its prompts are 0 to {count - 1}." if count else "It has none."
        raise UsageError(f"The session has no prompts {first}..{last}. {has}")


def redactor_for(store: Store, conversations: list[Conversation], progress: Progress) -> Redactor:
    """Return a redactor that has learnt the secrets of the conversations."""
    from grokview.export.redaction import learn_secrets
    from grokview.export.secrets.redactor import Redactor

    redactor = Redactor(store.rules_folder)
    for conversation in conversations:
        learn_secrets(redactor, conversation, progress)
    return redactor


def exported(
    store: Store,
    conversation: Conversation,
    file_format: ExportFormat,
    progress: Progress,
    extent: Extent,
    redactor: Redactor | None,
) -> Iterator[bytes]:
    """Yield the document in blocks of UTF-8."""
    session = conversation.session
    warnings = conversation.warnings()
    if redactor:
        title = redactor.masked_heading(session.title)
        session = session._replace(title=title, cwd=redactor.masked(session.cwd))
        warnings = [redactor.masked(warning) for warning in warnings]
    if file_format == "html":
        from grokview.render import export_html

        top = export_html.page_top(session, warnings)
        body = export_html.body
        end = export_html.PAGE_END
    else:
        top = export_markdown.title_page(session, warnings)
        body = export_markdown.body
        end = ""
    turns = _chosen_turns(conversation, extent)

    def render(part: slice, progress: Progress) -> Iterator[bytes]:
        if turns is None:
            entries = conversation.everything(progress, part)
        else:
            entries = _entries_of(turns[part], extent.brief, progress)
        if redactor:
            from grokview.export.redaction import masked_entry

            entries = (masked_entry(entry, redactor) for entry in entries)
        return _in_blocks(body(entries, session))

    yield top.encode()
    if redactor:  # it goes on learning as it masks, so the work cannot be shared
        yield from render(slice(0, None), progress)
    else:
        count = len(conversation.parts if turns is None else turns)
        size = conversation.size * count // max(1, len(conversation.parts))
        yield from store.rendered(render, count, size, progress)
    yield end.encode()


def _chosen_turns(conversation: Conversation, extent: Extent) -> list[Turn] | None:
    """Return the turns within an extent, or None if it is everything."""
    if extent == Extent():
        return None
    if extent.prompts is None:
        return conversation.turns()
    first, last = extent.prompts
    return [turn for turn in conversation.turns() if turn.prompt_index in range(first, last + 1)]


def _entries_of(turns: list[Turn], is_brief: bool, progress: Progress) -> Iterator[Entry]:
    for done, turn in enumerate(turns):
        progress(done / len(turns))
        yield from filter(_is_spoken, turn.entries()) if is_brief else turn.entries()


def _is_spoken(entry: Entry) -> bool:
    return entry.kind == "assistant" or (entry.kind == "user" and not entry.synthetic_reason)


def _in_blocks(parts: Iterable[str]) -> Iterator[bytes]:
    block = bytearray()
    for part in parts:
        block += part.encode()  # before joining, since one wide character would widen all the rest
        if len(block) > _BLOCK_SIZE:
            yield bytes(block)
            block.clear()
    yield bytes(block)
