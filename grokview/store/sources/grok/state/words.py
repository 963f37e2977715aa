"""The words by which the records about each part of the state are found in the log."""

from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import as_dict, read_object
from grokview.store.sources.grok.log.finding import Words
from grokview.store.sources.grok.state import change

TODOS = (b"TodosUpdated", b'"todos"')
JOBS = (b'"scheduled_task_', b'"scheduler_create"', b'"SchedulerCreate"')
PLAN_FILE = (f'/{change.PLAN}"'.encode(),)
SWITCHES = (b"current_mode_update",)
PLAN_MODE = (*SWITCHES, b"EnterPlanMode", b"ExitPlanMode", b"background_tasks")


def likely_words(directory: Path) -> Iterator[Words]:
    """Yield what a rewind of a session will probably look for, to go by its state's files."""
    state = as_dict((read_object(directory / change.RESOURCES) or {}).get("state"))
    mode = read_object(directory / change.PLAN_MODE) or {}
    is_likely = {
        TODOS: change.TODOS in state,
        JOBS: change.JOBS in state,
        PLAN_FILE: (directory / change.PLAN).exists(),
        SWITCHES: bool(mode),
        PLAN_MODE: bool(mode.get("was_previously_active")),
    }
    yield from (words for words in is_likely if is_likely[words])
