"""Which rollouts make up a thread: its own, and those of other threads that it goes on from."""

import contextlib
import os
from typing import NamedTuple

from grokview.store.disk.values import as_index
from grokview.store.model.session import Session
from grokview.store.sources.codex.database import Row, read_rows
from grokview.store.sources.codex.finder import RolloutFinder
from grokview.store.sources.codex.header import Base, Header, read_header
from grokview.store.sources.codex.rollouts import Rollout
from grokview.store.sources.foreign.skimming import first_records


class Link(NamedTuple):
    rollout: Rollout
    header: Header
    is_own: bool  # if not, the thread has only the start of it


def lineage(session: Session, finder: RolloutFinder) -> list[Link]:
    """Return a thread's own rollouts, each after the bases that it needs. The last is live."""
    own = _own_rollouts(session, finder)
    links: dict[str, Link] = {}
    for rollout in own:
        header = _header(rollout)
        if header is None and links:
            header = _mended_header(rollout, links)
            if header is None:
                continue  # Codex has only just made the file
        chain = {rollout.id: Link(rollout, header or Header(), is_own=True)}
        base = header.base if header else None
        while base and base.rollout_id not in (*links, *chain):
            needed = finder.base(base.rollout_id)
            if needed is None:
                break
            chain[needed.id] = Link(needed, _header(needed) or Header(), needed in own)
            base = chain[needed.id].header.base
        links.update(reversed(chain.items()))
    return list(links.values())


def _own_rollouts(session: Session, finder: RolloutFinder) -> list[Rollout]:
    """Leave out any after the one that the database calls live: that rewind never took effect."""
    own = finder.beside(session.path)
    if len(own) < 2 or own[-1].path == session.path:
        return own
    with contextlib.suppress(OSError):
        live = read_rows(finder.root).get(session.id, Row()).rollout_name
        names = [os.path.basename(each.path).removesuffix(".zst") for each in own]
        if live in names:
            return own[: names.index(live) + 1]
    return own


def _header(rollout: Rollout) -> Header | None:
    with contextlib.suppress(OSError):  # the scan reports it
        return read_header(rollout.path)
    return None


def _mended_header(rewind: Rollout, earlier: dict[str, Link]) -> Header | None:
    """A damaged header's ordinal tells the base, since a rewind counts on from where it cuts."""
    try:
        second = next(first_records(rewind.path), None)
    except OSError:
        return Header()
    if second is None:
        return Header() if rewind.is_compressed else None
    ordinal = (as_index(second.get("ordinal")) or 1) - 1
    link = list(earlier.values())[-1]
    for _ in earlier:
        base = link.header.base
        if base is None or base.end_ordinal < ordinal or base.rollout_id not in earlier:
            break
        link = earlier[base.rollout_id]
    return Header(rewind.thread_id, link.header.cwd, base=Base(link.rollout.id, ordinal))
