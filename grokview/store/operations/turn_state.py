"""Takes the rest of a turn's state back, for a rewind or a fork: todos, jobs and the plan."""

import time
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.states import Content, read_content
from grokview.store.model.errors import describe
from grokview.store.operations.fork_selection import Selection
from grokview.store.operations.plan_text import take_back_plan
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.marker import encode_mode
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.state import lasting
from grokview.store.sources.grok.state.change import (
    PLAN,
    PLAN_MODE,
    RESOURCES,
    STATE_FILES,
    StateChange,
)
from grokview.store.sources.grok.state.course import Course
from grokview.store.sources.grok.state.plan_file import PlanRecords
from grokview.store.sources.grok.state.plan_mode import take_back_plan_mode
from grokview.store.sources.grok.state.resources import resources_for_fork, take_back_resources


def state_stamps(directory: Path) -> dict[str, Stamp | None]:
    return {str(directory / name): stamp(directory / name) for name in STATE_FILES}


def state_for_rewind(stored: SessionFiles, cut: Span, lineage: list[Span]) -> StateChange:
    """`lineage` is what stays."""
    change = StateChange()
    now = _read_state(stored.directory, change)
    course = Course(stored, cut.start)
    if _can_go_back(stored, now, change):
        views = [stored.outline.spans, lineage]
        take_back_plan_mode(course, now.get(PLAN_MODE), views, change)
        _take_back_the_rest(stored, course, now, change, None)
    change.warnings += lasting.left_by_rewind(stored.directory, course)
    return change


def write_fork_state(draft: Path, stored: SessionFiles, part: Selection) -> StateChange:
    """Give a fork the state of its last moment."""
    change = StateChange()
    now = _read_state(stored.directory, change)
    course = Course(stored, part.end)
    if part.is_whole or _can_go_back(stored, now, change):
        views = [stored.outline.spans, part.lineage] if part.is_whole else [part.lineage]
        take_back_plan_mode(course, now.get(PLAN_MODE), views, change)
        _take_back_the_rest(stored, course, now, change, part)
    files = now | change.files
    files[RESOURCES] = resources_for_fork(files.get(RESOURCES), change)
    for name, content in files.items():
        if content is not None:
            writing.write_new(draft / name, content)
    change.warnings += lasting.left_by_fork(stored.directory, course)
    if not part.is_whole:
        change.warnings += lasting.left_out_of_log(course, part.lineage)
    return change


def log_fork_mode(draft: Path, session_id: str, change: StateChange) -> int:
    """End the fork's log with its mode, if that is needed. Return how many lines that took."""
    if change.mode_to_log is None:
        return 0
    writing.append(draft / LOG, encode_mode(session_id, change.mode_to_log, time.time()))
    return 1


def _read_state(directory: Path, change: StateChange) -> dict[str, Content]:
    """Return the state's files by name, but for those that cannot be read."""
    files = {}
    for name in STATE_FILES:
        try:
            files[name] = read_content(directory / name)
        except OSError as error:
            change.warnings.append(f"Cannot read {describe(error)}, so it is left out.")
    return files


def _can_go_back(stored: SessionFiles, now: dict[str, Content], change: StateChange) -> bool:
    has_log = stored.outline is stored.index.outline
    if not has_log and any(now.values()):
        change.warnings.append(
            f"Without {LOG}, any todos, scheduled jobs and plan stay as they are."
        )
    return has_log


def _take_back_the_rest(
    stored: SessionFiles,
    course: Course,
    now: dict[str, Content],
    change: StateChange,
    fork: Selection | None,
) -> None:
    if not course.dropped and not course.revived:
        return
    if RESOURCES in now:
        take_back_resources(course, now[RESOURCES], change)
    if PLAN not in now:
        return
    if fork and fork.rewind:
        _revive_plan(stored, fork, now[PLAN], change)
    elif now[PLAN] is not None or course.revived:
        records = PlanRecords(stored.session, course)
        take_back_plan(records, course, now[PLAN], change, is_fork=fork is not None)
        if records.edits(course.revived):
            change.warnings.append(
                f"The journal no longer has that branch's {PLAN}, so it may lack your own edits."
            )


def _revive_plan(stored: SessionFiles, fork: Selection, now: Content, change: StateChange) -> None:
    """Go back from the plan as it was at a branch's end, with the user's own edits."""
    assert fork.rewind and fork.rewind.manifest.line
    marker = fork.rewind.manifest.line
    if saved := fork.rewind.file_outside_workspace(PLAN):
        change.files[PLAN] = fork.rewind.saved(saved)
    else:  # the rewind left the plan alone, so it was the same just after that
        since = Course(stored, marker.offset + 1)
        take_back_plan(PlanRecords(stored.session, since), since, now, change, is_fork=True)
    at_end = change.files.get(PLAN, now)
    course = Course(stored, fork.end, since=marker.offset)
    take_back_plan(PlanRecords(stored.session, course), course, at_end, change, is_fork=True)
