"""`Store.diff`: the changes of some prompts, or those from one attempt to another."""

import os
from collections.abc import Iterable

from grokview.store.disk.places import Places, StrPath
from grokview.store.model.diffs import Changes
from grokview.store.model.errors import UsageError
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session
from grokview.store.operations.compare import changes_between
from grokview.store.operations.session_changes import SessionChanges
from grokview.store.sources.registry import Sources


def diff(
    places: Places,
    sources: Sources,
    session: Session,
    prompts: int | tuple[int, int] | None,
    against: Session | None,
    paths: Iterable[StrPath],
    progress: Progress,
) -> Changes:
    changes = SessionChanges(places, sources, session, may_recall=against is None)
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    if against is not None:
        if prompts is not None:
            raise UsageError("Two sessions are compared as each ended, so name no prompts.")
        return changes_between(changes, SessionChanges(places, sources, against), paths, progress)
    if prompts is None:
        return changes.of_all(progress, paths)
    first, last = _ends_of(prompts)
    return changes.of_prompts(first, last, progress, paths)


def _ends_of(prompts: object) -> tuple[int, int]:
    match prompts:
        case int(only):
            return only, only
        case range(step=1) if prompts:
            return prompts[0], prompts[-1]
        case (int(first), int(last)) if first <= last and not isinstance(prompts, range):
            return first, last
    raise UsageError(f"{prompts!r} names no prompts. Give a number, or the first and the last.")
