"""Makes a plan again from the files alone, so that no write rests on the cache."""

from dataclasses import replace

from grokview.store.disk.places import Places
from grokview.store.files.versions import state_of
from grokview.store.model.changes import OtherChange
from grokview.store.model.errors import StalePlanError, UsageError
from grokview.store.model.progress import Progress
from grokview.store.operations.applying import require_unchanged
from grokview.store.operations.rewind import RewindPlan, plan_rewind
from grokview.store.sources.grok.files.workspace import workspace_of
from grokview.store.sources.grok.offsets.scans import forget_scans


def confirmed(
    places: Places, shown: RewindPlan, others: list[OtherChange], progress: Progress
) -> RewindPlan:
    """Return a plan that has its basis, or raise unless it does just what `shown` said.

    `others` are those of its others that are to go back too.
    """
    if shown._basis:
        return shown
    session = shown.session
    directory = workspace_of(session).directory
    require_unchanged(shown._seen.stamps, shown.files, others, directory, [])
    try:
        plan = plan_rewind(places, session, shown.before, shown.mode, progress, may_recall=False)
    except UsageError:  # it has no such prompt
        plan = None
    if plan is None or not _does_the_same(plan, shown, others):
        forget_scans(places.cache, session)
        raise StalePlanError("The session has changed since the preview, so nothing was written.")
    stamps = {**plan._seen.stamps, **shown._seen.stamps}
    return replace(
        plan, _seen=replace(plan._seen, stamps=stamps, neighbours=shown._seen.neighbours)
    )


def _does_the_same(plan: RewindPlan, shown: RewindPlan, others: list[OtherChange]) -> bool:
    offered = {other.path: other for other in plan.others}
    return (
        plan.refusal is None
        and plan.prompt == shown.prompt
        and plan.prompts == shown.prompts
        and plan.files == shown.files
        and plan.state == shown.state
        and plan.uncovered_commands == shown.uncovered_commands
        and all(_is_same_other(other, offered.get(other.path)) for other in others)
    )


def _is_same_other(shown: OtherChange, found: OtherChange | None) -> bool:
    if found is None or found != shown:
        return False
    return state_of(found.earlier) == state_of(shown.earlier)
