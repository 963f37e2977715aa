"""`Store.diff`: the changes of some prompts, or those from one attempt to another."""

from collections.abc import Iterable

from grokview.store.disk.places import Places, StrPath
from grokview.store.model.diffs import Changes
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session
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
    changes = SessionChanges(places, sources, session)
    if prompts is None:
        return changes.of_all(progress)
    first, last = (prompts, prompts) if isinstance(prompts, int) else prompts
    return changes.of_prompts(first, last, progress)
