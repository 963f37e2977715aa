"""Moves sessions with their subagents to the trash, and back."""

import contextlib
import os
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.formats import encode_format, read_format
from grokview.store.disk.places import Places
from grokview.store.disk.trees import remove_tree
from grokview.store.model.errors import RefusedError, StoreError
from grokview.store.model.progress import Progress, between
from grokview.store.model.session import Session
from grokview.store.model.trash import Trashed
from grokview.store.operations.housekeeping.bequeathing import bequeath, tidy_bequests
from grokview.store.operations.housekeeping.kin import Kin
from grokview.store.operations.housekeeping.trash_folder import (
    About,
    Item,
    TrashFolder,
    find_item,
    rows_of,
    subagents_of,
)
from grokview.store.operations.interruption import INTERRUPTED, journal_of
from grokview.store.sources.grok import grok_index
from grokview.store.sources.grok.bequest import bequest_folder
from grokview.store.sources.grok.listing import sessions_with_id
from grokview.store.sources.grok.reverts import REVERTS
from grokview.store.sources.grok.running import is_held_in, running_ids
from grokview.store.sources.grok.summary import read_session
from grokview.store.sources.grok.writer.publishing import make_group
from grokview.store.transaction.moves import Move

_BEQUEATHING_SHARE = 0.5  # of the progress shown


def delete(places: Places, sessions: Iterable[Session], progress: Progress) -> list[Trashed]:
    trash = TrashFolder(places)
    with trash.held(), contextlib.ExitStack() as stack:
        stack.callback(_tidy, places)
        tidy_bequests(places)
        kin = Kin(places)
        chosen = _as_they_are_now(places, kin, sessions)
        going = _with_subagents(kin, chosen)
        _refuse_if_held(places, chosen, kin.subagents(chosen), [])
        for session in going:
            journal = journal_of(places, session)
            if journal.directory.exists():
                stack.enter_context(journal.held())
            if journal.has_pending():
                raise RefusedError(
                    f"{session.title}: {INTERRUPTED} Run `grokview doctor --repair` first."
                )
        heirs = _heirs(kin, going)
        for done, heir in enumerate(heirs):
            step = _BEQUEATHING_SHARE / len(heirs)
            bequeath(places, kin, heir, going, between(progress, done * step, (done + 1) * step))
        now = time.time()
        items = [_new_item(trash, kin, session, session in chosen, now) for session in going]
        moves = []
        for session, item in zip(going, items, strict=True):
            if bequest_folder(session.directory).is_dir():
                moves.append(Move(str(bequest_folder(session.directory)), str(item.bequest)))
            moves.append(Move(session.path, str(item.files)))
        check = partial(_refuse_if_held, places, chosen, going)
        trash.moves.run(moves, check, between(progress, _BEQUEATHING_SHARE, 1))
        for session in going:
            grok_index.remove_row(places.sessions, session.id)
        return rows_of(items)


def _as_they_are_now(places: Places, kin: Kin, sessions: Iterable[Session]) -> list[Session]:
    listed = {session.path: session for session in kin.sessions}
    found = {}
    for session in sessions:
        if session.path not in listed:
            raise StoreError(f"The session {session.id} is not in {places.sessions} any more.")
        found[session.path] = listed[session.path]
    return list(found.values())


def _with_subagents(kin: Kin, chosen: list[Session]) -> list[Session]:
    """Return all that go. The chosen are last, so that a kill hides none whose subagents stay."""
    subagents = [each for each in kin.subagents(chosen) if each not in chosen]
    if not subagents and not any(session.is_subagent for session in chosen):
        return chosen
    needers = kin.needed_by_others(subagents + chosen)
    for session in chosen:
        if needer := needers.get(session.id):
            raise RefusedError(
                f"{session.id} is a subagent of {needer.title} ({needer.id}), which needs it to "
                "show and rewind its work. Delete that session, and this one goes with it."
            )
    return [each for each in subagents if each.id not in needers] + chosen


def _refuse_if_held(
    places: Places, chosen: list[Session], subagents: list[Session], moved_to: list[Path]
) -> None:
    running = running_ids(places.home)
    for session in (*chosen, *subagents):
        if session.id in running:
            what = session.title if session in chosen else f"the subagent {session.title}"
            raise RefusedError(
                f"A running grok holds {what} ({session.id}), so nothing was deleted. "
                "Quit that grok, then try again."
            )
    if moved_to and is_held_in(moved_to):
        raise RefusedError("grok has just opened the session, so nothing was deleted.")


def _heirs(kin: Kin, going: list[Session]) -> list[Session]:
    """Return those that need a bequest. A fork that goes may come back without its parent."""
    ids = {session.id for session in going}
    records = [bequest_folder(session.directory) / REVERTS for session in going]
    records += [session.directory / REVERTS for session in going]
    has_reverts = any(path.exists() for path in records)
    staying = [other for other in kin.relatives(going) if has_reverts or kin.descends(other, ids)]
    return staying + [fork for fork in kin.forks() if fork in going]


def _new_item(trash: TrashFolder, kin: Kin, session: Session, is_chosen: bool, now: float) -> Item:
    about = About(
        id=session.directory.name,
        group=session.directory.parent.name,
        title=session.title,
        cwd=session.cwd,
        deleted_at=now,
        was_chosen=is_chosen,
        subagents=[subagent.id for subagent in kin.subagents([session])],
        ancestors=kin.ancestors(session),
    )
    item = trash.add(about)
    if row := grok_index.read_row(session.directory.parent.parent, session.id):
        writing.write_new(item.index_row, encode_format(row))
    return item


def _tidy(places: Places) -> None:
    with contextlib.suppress(OSError, StoreError):  # a needless bequest does no harm
        tidy_bequests(places)


def restore(places: Places, trashed: Trashed, progress: Progress) -> Session:
    trash = TrashFolder(places)
    with trash.held():
        items = trash.items()
        chosen = find_item(trashed, items)
        place = chosen.place(places)
        if os.path.lexists(place) or sessions_with_id(places.sessions, chosen.about.id):
            raise RefusedError(
                f"There is a session {chosen.about.id} again, and restoring would write over it. "
                "Delete that one first."
            )
        coming = [
            item
            for item in subagents_of(chosen, items)
            if item != chosen and not sessions_with_id(places.sessions, item.about.id)
        ]
        coming.append(chosen)
        moves = [move for item in coming for move in _moves_back(places, item)]
        rows = [_saved_row(item) for item in coming]
        trash.moves.run(moves, lambda _places: None, progress)
        for row in filter(None, rows):
            grok_index.add_row(places.sessions, row)
        _tidy(places)
    return read_session(str(place))


def _moves_back(places: Places, item: Item) -> list[Move]:
    place = item.place(places)
    make_group(place.parent, item.about.cwd)
    moves = []
    if item.bequest.is_dir():
        remove_tree(bequest_folder(place))  # of another session with its id, which has gone
        writing.make_private_directory(bequest_folder(place).parent)
        moves.append(Move(str(item.bequest), str(bequest_folder(place))))
    return [*moves, Move(str(item.files), str(place))]


def _saved_row(item: Item) -> grok_index.IndexRow | None:
    try:
        return read_format(grok_index.IndexRow, item.index_row, newest=1, advice="")
    except (StoreError, OSError):
        return None  # grok indexes the session when it next starts
