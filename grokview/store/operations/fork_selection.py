"""Which part of a session a fork takes."""

from dataclasses import dataclass, replace

from grokview.store.model.errors import UsageError
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.reading import ChatList, items_of_line
from grokview.store.sources.grok.layout import CHAT
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.session_files import SessionFiles, prompt_at
from grokview.store.transaction.journal import Journal, JournalEntry
from grokview.store.transaction.line_change import is_present


@dataclass(kw_only=True)
class Selection:
    lineage: list[Span]
    is_whole: bool  # the fork has all of the log, abandoned branches too
    end: int  # the offset in the log of the first thing that the fork leaves out
    following: Span | None = None  # the turn that came next
    rewind: JournalEntry | None = None  # the one of ours that abandoned the branch

    @property
    def cut_lineage(self) -> list[Span] | None:
        """The spans to copy, or None for all."""
        return None if self.is_whole else self.lineage

    @property
    def prompt_count(self) -> int:
        return sum(span.is_prompt for span in self.lineage)


def select(
    stored: SessionFiles, journal: Journal, before: int | None, branch: int | None, running: bool
) -> Selection:
    if branch is None:
        part = Selection(lineage=stored.outline.surviving(), is_whole=True, end=stored.index.size)
    else:
        part = _abandoned(stored, journal, branch)
    is_mid_turn = branch is None and running and bool(part.lineage) and part.lineage[-1].is_open
    if before is not None and before != part.prompt_count:
        following = prompt_at(part.lineage, before)
    elif is_mid_turn:
        following = part.lineage[-1]
    else:
        return part
    lineage = stored.outline.lineage(following.parent)
    return replace(part, lineage=lineage, is_whole=False, end=following.start, following=following)


def _abandoned(stored: SessionFiles, journal: Journal, number: int) -> Selection:
    branches = stored.outline.branches
    if not 0 <= number < len(branches):
        known = f"Choose from 0 to {len(branches) - 1}." if branches else "The session has none."
        raise UsageError(f"There is no abandoned branch {number}. {known}")
    branch = branches[number]
    lineage = stored.outline.lineage(branch.spans[-1])
    rewind = _our_rewind(stored, journal, branch.offset)
    chat = rewind.file_outside_workspace(CHAT) if rewind else None
    if rewind and chat:  # the journal has the branch's history item for item
        lines = (rewind.saved(chat) or b"").splitlines(keepends=True)
        items = [item for line in lines for item in items_of_line(line)]
        stored.saved_histories.append(Alignment(ChatList(items), lineage))
    return Selection(lineage=lineage, is_whole=False, end=branch.offset, rewind=rewind)


def _our_rewind(stored: SessionFiles, journal: Journal, marker_offset: int) -> JournalEntry | None:
    """Return the journal's entry of the rewind whose marker is at an offset, if it was ours."""
    for entry in reversed(journal.entries("applied")):
        marker = entry.manifest.line
        if marker is None or marker.action != "append" or marker.offset != marker_offset:
            continue
        if is_present(replace(marker, path=str(stored.index.path))):
            return entry
    return None
