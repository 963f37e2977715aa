"""Writes a fork's bequest, with the fork's own readers, while its relatives are still there."""

import contextlib
import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.formats import encode_format
from grokview.store.disk.places import Places
from grokview.store.disk.trees import copy_file, remove_tree
from grokview.store.model.errors import StoreError
from grokview.store.model.ids import is_plain_id
from grokview.store.model.progress import Progress, finish
from grokview.store.model.session import Session
from grokview.store.operations.housekeeping.kin import Kin
from grokview.store.operations.saved_chats import files_with_journal
from grokview.store.operations.session_changes import saved_copies
from grokview.store.sources.grok.bequest import (
    CONTENTS,
    OUTPUT,
    Contents,
    KeptHistory,
    bequest_folder,
    kept_points,
    read_contents,
)
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.items import encode_items
from grokview.store.sources.grok.files.checkpointing import GrokCheckpointing
from grokview.store.sources.grok.files.pairs import CLOCK_GRAIN
from grokview.store.sources.grok.history.copies import Copies
from grokview.store.sources.grok.layout import BEQUESTS, POINTS
from grokview.store.sources.grok.listing import ancestors_of
from grokview.store.sources.grok.log.reader import SpanReader
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.reverts import REVERTS, StoredRevert, encode_reverts, read_reverts
from grokview.store.sources.grok.saved_output import place_of

_DRAFT = ".draft"
_REPLACED = ".replaced"


def bequeath(
    places: Places, kin: Kin, heir: Session, going: list[Session], progress: Progress
) -> None:
    """Give a session all that it would miss without those that are going."""
    folder = bequest_folder(heir.directory)
    draft = folder.with_name(folder.name + _DRAFT)
    remove_tree(draft)
    writing.make_private_directory(draft)
    writer = _Writer(places, heir, draft, progress)
    writer.keep_reverts([other for other in going if other.id != heir.id])
    if ancestors := kin.ancestors(heir):
        writer.keep_from_ancestors(ancestors)
        for subagent_id in filter(is_plain_id, kin.spawned_by(heir)):  # so they are listed under it
            writing.make_private_directory(draft / "subagents" / subagent_id)
    writing.write_new(draft / CONTENTS, encode_format(writer.contents))
    for directory, _, _ in os.walk(draft):
        writing.sync_directory(Path(directory))
    if folder.exists():
        os.rename(folder, folder.with_name(folder.name + _REPLACED))
    os.rename(draft, folder)
    writing.sync_directory(folder.parent)


def tidy_bequests(places: Places) -> None:
    """Remove what is unfinished, and what the sessions that are there can tell themselves."""
    root = places.sessions / BEQUESTS
    if not root.is_dir():
        return
    for replaced in root.glob(f"*{_REPLACED}"):
        if not replaced.with_suffix("").exists():  # a kill came between two renames
            os.rename(replaced, replaced.with_suffix(""))
    for path in (*root.glob(f"*{_DRAFT}"), *root.glob(f"*{_REPLACED}")):
        remove_tree(path)
    kin = Kin(places)
    for heir in kin.sessions:
        folder = root / heir.id
        if folder.is_dir():
            _drop_reverts_that_are_back(folder, kin.relatives([heir]))
            has_ancestors = all(map(kin.has, read_contents(folder).ancestors))
            if has_ancestors and not (folder / REVERTS).exists():
                remove_tree(folder)
    with contextlib.suppress(OSError):  # it is not empty
        root.rmdir()


def _drop_reverts_that_are_back(folder: Path, relatives: list[Session]) -> None:
    """A restored session may undo its revert, which a copy would not learn of."""
    kept = _reverts_in(folder)
    if not kept:
        return
    back = {revert.id for other in relatives for revert in _reverts_in(other.directory)}
    data = encode_reverts([revert for revert in kept if revert.id not in back])
    if data is None:
        (folder / REVERTS).unlink()
    elif back:
        writing.replace(folder / REVERTS, data)


def _reverts_in(directory: Path) -> list[StoredRevert]:
    try:
        return read_reverts(directory)
    except StoreError:
        return []  # nobody can read them now either


class _Writer:
    def __init__(self, places: Places, heir: Session, draft: Path, progress: Progress) -> None:
        self.contents = Contents()
        self._places = places
        self._heir = heir
        self._draft = draft
        self._progress = progress
        self._stored = files_with_journal(places, heir, progress)
        self._keys = {span.key for span in self._stored.outline.spans}
        self._ends: dict[str, float] = {}  # of the inherited turns, by key

    def keep_reverts(self, going: list[Session]) -> None:
        """Keep those that took out the changes of a turn that the heir has."""
        beside = [other for other in going if other.directory.parent == self._heir.directory.parent]
        directories = [other.directory for other in beside]
        directories += [bequest_folder(other.directory) for other in (self._heir, *beside)]
        reverts = {
            (revert.id, revert.path): revert
            for directory in directories
            for revert in _reverts_in(directory)
            if not self._keys.isdisjoint(revert.prompts)
        }
        if data := encode_reverts(list(reverts.values())):
            writing.write_new(self._draft / REVERTS, data)

    def keep_from_ancestors(self, ancestor_ids: list[str]) -> None:
        self.contents.ancestors = ancestor_ids
        checkpointing = GrokCheckpointing(self._heir)
        for ancestor_id in ancestor_ids:
            waits = checkpointing.waits(ancestor_id)
            self.contents.waits[ancestor_id] = [(wait.asked, wait.answered) for wait in waits]
            self.contents.last_active[ancestor_id] = checkpointing.last_logged(ancestor_id)
        spans = self._stored.index.outline.spans
        for span in spans:
            self._progress(span.position / len(spans))
            if span.time_ms / 1000 <= self._heir.created_at:
                self._read_turn(span)
        self._keep_points()
        self._keep_histories()

    def _keep_points(self) -> None:
        paths = []
        for ancestor in ancestors_of(self._heir):
            paths += [ancestor.directory / POINTS, *saved_copies(self._places, ancestor, POINTS)]
        outline = self._stored.outline
        seen: set[bytes] = set()
        for path in paths + kept_points(self._heir):
            points = Points(path, outline, [span for span in outline.spans if span.is_prompt])
            name = f"points-{len(self.contents.points)}.jsonl"
            writing.write_new(self._draft / name, self._shared_lines(points, seen))
            self.contents.points.append(name)

    def _shared_lines(self, points: Points, seen: set[bytes]) -> Iterator[bytes]:
        """An ancestor's own prompts may have the same numbers as the heir's, so time decides."""
        for point in points.all:
            pairs = points.pairs(point) if point.owner else []
            shared = [pair for pair in pairs if pair.start <= self._ends.get(pair.origin, 0)]
            line = points.line_of(point, shared) if shared else b""
            digest = sha256(line).digest()
            if digest not in seen:
                seen.add(digest)
                yield line

    def _keep_histories(self) -> None:
        copies = Copies(self._stored)
        epochs: dict[int | None, str] = {None: ""}
        for _, compaction in self._stored.compactions.all():
            epochs[compaction.offset] = compaction.file
        for epoch, compaction_file in epochs.items():
            seen = set()
            for history in copies.inherited(epoch):
                data, lineage = _shared_part(history)
                if data not in seen:
                    seen.add(data)
                    name = f"chat-{len(self.contents.histories)}.jsonl"
                    writing.write_new(self._draft / name, data)
                    spans = [(str(span.kind), span.key) for span in lineage]
                    kept = KeptHistory(file=name, compaction=compaction_file, spans=spans)
                    self.contents.histories.append(kept)

    def _read_turn(self, span: Span) -> None:
        """Note when an inherited turn ended, and keep the output that it names."""
        reader = SpanReader(self._stored.index.path, span)
        finish(reader.read())
        times = [entry.time_ms for entry in reader.entries]
        self._ends[span.key] = max([reader.finished_ms, *times]) / 1000 + CLOCK_GRAIN
        for call in (entry.tool for entry in reader.entries if entry.tool):
            found = call.output_file()
            if call.saved is None or found is None:
                continue
            owner, name = place_of(call.saved.path, self._heir.directory)
            target = Path(os.path.normpath(self._draft / OUTPUT / owner.name / name))
            is_inside = target.is_relative_to(self._draft / OUTPUT)
            if owner != self._heir.directory and is_inside and not target.exists():
                writing.make_private_directory(target.parent)
                copy_file(found.path, target, lambda _size: None)


def _shared_part(history: Alignment) -> tuple[bytes, list[Span]]:
    """Return the items and the lineage of an ancestor's history, up to its first own turn."""
    shared = [span for span in history.lineage if span.position >= 0]
    own = [opening.position for position, opening in history.openings.items() if position < 0]
    end = min(own, default=history.source.end)
    return encode_items(history.source.read(0, end)), shared
