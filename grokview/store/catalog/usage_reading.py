"""Reading the usage of many sessions, through the cache."""

import contextlib

from grokview.store.catalog.charges import charges
from grokview.store.catalog.counts import CountCache
from grokview.store.catalog.spending import Spending
from grokview.store.model.errors import StoreError, describe
from grokview.store.model.progress import Progress, between, finish
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage, unrecorded_turn
from grokview.store.sources.registry import Sources


def read_spending(sources: Sources, counts: CountCache, progress: Progress) -> Spending:
    """Return what the sessions of every project and every readable source have spent."""
    listed = sources.readable_sessions(None)
    warnings = list(listed.warnings)
    usages: dict[Session, Usage] = {}
    stale = []
    with contextlib.closing(counts):
        counts.read_all()
        for session in listed.sessions:
            usage = None if counts.is_stale(session) else counts.last_usage(session)
            if usage is None:
                stale.append(session)
            else:
                usages[session] = usage
        for done, session in enumerate(stale):
            share = between(progress, done / len(stale), (done + 1) / len(stale))
            share(0)
            try:
                finish(counts.update(session), share)
            except (OSError, StoreError) as error:
                cause = f"{describe(error)}." if isinstance(error, OSError) else str(error)
                warnings.append(f"What {session.id} spent is unknown. {cause}")
                usages[session] = Usage([unrecorded_turn(session.id, 0, session.model)])
            else:
                usages[session] = counts.last_usage(session) or Usage([])
    return Spending(charges(usages), warnings)
