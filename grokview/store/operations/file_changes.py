"""Works out, for one file, what going back would write, and whether that is safe."""

import math
import os

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.files.history import Period, Trail
from grokview.store.files.trail import Change
from grokview.store.files.versions import UNREADABLE
from grokview.store.model.changes import REASONS, Choice, FileChange, Reason, Version
from grokview.store.model.workspace import Workspace


def plan_change(trail: Trail, period: Period, workspace: Workspace) -> FileChange | None:
    """Return None for a file that is already as it was."""
    if trail.is_as_it_was:
        return None
    if not workspace.contains(trail.path):
        return FileChange(trail.name, "outside_workspace", trail.path, {"keep": ABSENT})
    if trail.now is None or (trail.now.is_link and not trail.is_checkpointed):
        return FileChange(trail.name, "not_a_regular_file", trail.path, {"keep": ABSENT})

    reasons = _reasons(trail, period)
    earliest = trail.earliest
    merged = trail.without_agent
    doubt = next((change.doubt for change in trail.changes if change.doubt), "")
    if source := _moved_from(trail, period):
        reasons.add("only_copy")
        doubt = f"a command may have moved or made it from {source}"
        merged = None
    may_hide_link = not trail.is_checkpointed
    is_made = earliest is not None and not earliest.exists
    if may_hide_link and is_made and os.path.islink(workspace.spelled_here(trail.name)):
        reasons.add("not_a_regular_file")  # the link's target would go, which may be the user's
        merged = None
    blob = period.earlier.blob(trail.path) if may_hide_link and not trail.now.exists else None
    if blob and blob.is_link:
        reasons.add("not_a_regular_file")  # a snapshot of a link holds its target's text
        earliest = None
        merged = None

    changed_earlier = period.may_have_changed_before_first_edit(trail)
    if changed_earlier and earliest and not earliest.exists:
        reasons.add("edited_between_prompts")  # it would be deleted, though it was there before
    lacks_mode = bool(earliest and earliest.exists and not earliest.is_link and not earliest.mode)

    states: dict[Choice, FileState] = {"keep": trail.now}
    offer = ""
    if earliest:
        states["overwrite"] = period.earlier.with_mode(trail.path, earliest)
    elif version := _offer(trail, period):
        states["overwrite"] = version.state
        offer = version.origin
    if reasons and merged:
        states["merge"] = period.earlier.with_mode(trail.path, merged)
    earlier_source = ""
    if changed_earlier and not reasons and (version := _offer(trail, period)):
        states["earlier"] = version.state
        earlier_source = version.origin
    return FileChange(
        trail.name,
        reason=next((reason for reason in REASONS if reason in reasons), None),
        real_path=trail.path,
        states=states,
        hint=_hint(trail, period),
        offer=offer,
        changed_earlier=changed_earlier,
        earlier_source=earlier_source,
        loses_mode=lacks_mode and not trail.now.exists and period.earlier.blob(trail.path) is None,
        commands=_commands(trail),
        doubt=doubt,
    )


def _reasons(trail: Trail, period: Period) -> set[Reason]:
    reasons: set[Reason] = {"lossy_snapshot"} if trail.is_lossy else set()
    for change in trail.changes:
        if change.author == "unknown":
            reasons.add(_reason_of(change))
        elif change.doubt:
            reasons.add("uncertain_author")
        elif not change.is_proven:
            is_too_large = period.joined.was_too_large(trail.path, change.edit_id)
            reasons.add("too_large" if is_too_large else "no_snapshot")
    return reasons


def _moved_from(trail: Trail, period: Period) -> str:
    """Return where the file came from, if going back would remove it and not put it back there."""
    if not trail.is_checkpointed or trail.now is None or not trail.now.exists:
        return ""
    ids = {change.edit_id for change in trail.changes}
    arrivals = period.only_copies.arrivals(trail.path)
    return next((arrival.source for arrival in arrivals if arrival.edit_id in ids), "")


def _commands(trail: Trail) -> tuple[str, ...]:
    commands = (text for change in trail.changes for text in (*change.parallel, change.command))
    return tuple(dict.fromkeys(filter(None, commands)))


def _reason_of(change: Change) -> Reason:
    if change.end != math.inf:
        return "edited_between_prompts"
    if change.after and not change.after.exists:
        return "deleted_externally"
    if change.before and not change.before.exists:
        return "created_externally"
    return "modified_externally"


def _offer(trail: Trail, period: Period) -> Version | None:
    """Return the last version from before the period, unless the file is like that now."""
    version = period.earlier.last_known(trail.path)
    try:
        if version and version.exists and trail.now and not version.state.matches(trail.now):
            return version
    except UNREADABLE:
        pass  # as in a partial clone that lacks the blob
    return None


def _hint(trail: Trail, period: Period) -> str:
    for change in reversed(trail.changes):
        if change.author == "unknown" and (
            hint := period.hint(trail.path, change.start, change.end)
        ):
            return hint
    return ""
