"""What `plan.md` holds after going back. As with any file, only grok's recorded edits come out."""

from grokview.store.disk.states import Content, FileState
from grokview.store.files.claims import Past
from grokview.store.files.fragments import put_in
from grokview.store.files.take_back import take_back
from grokview.store.files.trail import trace
from grokview.store.model.evidence import Edit
from grokview.store.sources.grok.state.change import PLAN, StateChange
from grokview.store.sources.grok.state.course import Course
from grokview.store.sources.grok.state.plan_file import PlanRecords

_KEEPS_OTHERS = f"{PLAN} keeps the changes that no recorded edit of grok's explains."


class _UnknownTextError(Exception):
    """The records do not prove what the plan held."""


def take_back_plan(
    records: PlanRecords, course: Course, now: Content, change: StateChange, *, is_fork: bool
) -> None:
    try:
        text = _without_dropped(records, course, now, change, is_fork)
        text = _replayed(text, records.edits(course.revived))
    except _UnknownTextError:
        change.warnings.append(
            f"{PLAN} stays as it is now: grok's edits of it cannot be told from other changes."
        )
        return
    was_begun = records.enters_plan_mode(course.then) or records.edits(course.then)
    if not text and not was_begun and records.enters_plan_mode(course.dropped):
        text = None
    if text is None and records.enters_plan_mode(course.revived):
        text = b""
    if text != now:
        change.files[PLAN] = text
        change.phrases.append(f"{PLAN} (deleted)" if text is None else PLAN)


def _without_dropped(
    records: PlanRecords, course: Course, now: Content, change: StateChange, is_fork: bool
) -> Content:
    edits = records.edits(course.dropped)
    if now is None:
        return None
    state = FileState(now)
    if not edits:
        if (
            now
            and records.was_touched_in(course.dropped)
            and _as_grok_left_it(records, course) != state
        ):
            change.warnings.append(_KEEPS_OTHERS)
        return now
    changes = trace([*edits], state, Past(last_known=lambda: _as_grok_left_it(records, course)))
    if not changes:
        return now
    earliest = changes[0].before
    if is_fork and earliest is not None:
        earlier: FileState | None = earliest  # the parent keeps whatever others changed later
    else:
        earlier = take_back(changes, state)
    if earlier is None:
        raise _UnknownTextError
    if earlier != earliest:
        change.warnings.append(_KEEPS_OTHERS)
    return earlier.data


def _as_grok_left_it(records: PlanRecords, course: Course) -> FileState | None:
    """Return what grok's edits had made of the plan at the cut, if they tell."""
    seed = b"" if records.enters_plan_mode(course.then) else None
    try:
        return FileState(_replayed(seed, records.edits(course.then)))
    except _UnknownTextError:
        return None


def _replayed(text: Content, edits: list[Edit]) -> Content:
    for edit in edits:
        if edit.fragment and text is not None and edit.is_confirmed:
            text = put_in(edit.fragment, text, anywhere=True)
            if text is None:
                raise _UnknownTextError
        elif edit.after and edit.is_confirmed:
            text = edit.after.data
        else:
            raise _UnknownTextError
    return text
