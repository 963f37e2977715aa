"""Applying a revert's plan. Of the session it writes only our own record, so grok may stay open."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from grokview.store.disk.places import Places
from grokview.store.disk.states import FileState
from grokview.store.model.changes import Choice, FileChange
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import RefusedError, StalePlanError, UsageError
from grokview.store.model.progress import Progress, unreported
from grokview.store.operations.applying import (
    completed,
    require_no_new_neighbour,
    require_unchanged,
)
from grokview.store.operations.interruption import journal_of
from grokview.store.operations.obstacles import require_clear_ways
from grokview.store.operations.own_marks import own_writes_marked
from grokview.store.operations.revert import MID_TURN, RevertPlan
from grokview.store.operations.running_sessions import RunningSessions
from grokview.store.operations.session_writing import (
    IdleGuards,
    RewindFacts,
    file_write,
    session_write,
    writing_to,
)
from grokview.store.sources.grok.reverts import (
    REVERTS,
    StoredRevert,
    StoredState,
    encode_reverts,
    read_reverts,
)
from grokview.store.transaction.commit import commit
from grokview.store.transaction.manifest import Manifest


def apply_revert(
    places: Places, plan: RevertPlan, choices: Mapping[str, Choice], progress: Progress = unreported
) -> list[str]:
    """Return what else had to be done first."""
    if plan.refusal:
        raise RefusedError(plan.refusal)
    session = plan.session
    basis = plan._basis
    choices = completed(plan.files, choices)
    _require_whole_renames(plan, choices)
    if not session.directory.is_dir():
        raise StalePlanError("The session has been deleted, so nothing was written.")
    running = RunningSessions(places, session)
    if running.is_held and basis.mid_turn:
        raise StalePlanError(MID_TURN)
    require_no_new_neighbour(plan.files, running, basis.neighbours)
    with writing_to(places, session) as report, own_writes_marked(session):
        guards = IdleGuards(session)
        require_unchanged(basis.stamps, plan.files, (), basis.workspace.directory, report)
        written = [file for file in plan.files if choices[file.path] != "keep"]
        require_clear_ways(plan.files, choices)
        if not written and not plan.folders:
            return report
        now = time.time()
        manifest = Manifest(
            kind="revert",
            workspace=basis.workspace.root,
            created_at=rfc3339(now),
            facts=RewindFacts(plan.first, "files", last=plan.last).as_json(),
        )
        records = read_reverts(session.directory)
        for file in written:
            records += _records(plan, file, choices[file.path], now)
        writes = [file_write(file, choices[file.path]) for file in written]
        writes.append(session_write(session, REVERTS, encode_reverts(records)))
        commit(
            journal_of(places, session),
            manifest,
            writes,
            guards=guards,
            directories=basis.directories,
            progress=progress,
        )
    return report


def _require_whole_renames(plan: RevertPlan, choices: Mapping[str, Choice]) -> None:
    for file in plan.files:
        if file.goes_with and choices[file.path] == "keep" and choices[file.goes_with] != "keep":
            raise UsageError(
                f"{file.path} and {file.goes_with} are the two ends of a rename. "
                "Keep both, or neither."
            )


def _records(
    plan: RevertPlan, file: FileChange, choice: Choice, now: float
) -> Iterator[StoredRevert]:
    """Yield the record for a file, and one for each path that it was moved away from."""
    basis = plan._basis
    selection = basis.selections[file.path]
    selected = selection.selected
    before = file.states["keep"]
    after = file.states[choice].with_default_mode(before.mode)
    overwrote_after = None
    if file.reason and choice == "overwrite":
        overwrote_after = selected[-1].key if basis.hunk else ""
    marked = [change for change in selected if basis.hunk and basis.hunk.may_be_from(change)]
    numbers = {plan.first if c.prompt_index is None else c.prompt_index for c in marked or selected}
    record = StoredRevert(
        id=rfc3339(now),
        directory=basis.workspace.cwd,
        path=file.real_path,
        prompts=[basis.prompt_keys[number] for number in sorted(numbers)],
        before=StoredState.of(before),
        after=StoredState.of(after),
        time=now,
        edits=[change.key for change in selected],
        since=selected[0].end,
        hunk=basis.hunk.name if basis.hunk else "",
        overwrote_after=overwrote_after,
    )
    yield record
    for path, deletion, place in selection.moves:
        without: FileState | None = after
        if overwrote_after is None:
            without = selection.without_at(place, deletion.before)
        if deletion.before and without:
            yield replace(
                record,
                path=path,
                before=StoredState.of(deletion.before),
                after=StoredState.of(without),
                move=(deletion.key, deletion.end),
            )
