"""What going back does to a session's state."""

from dataclasses import dataclass, field

from grokview.store.disk.states import Content

RESOURCES = "resources_state.json"  # has the todos and the scheduled jobs
PLAN_MODE = "plan_mode.json"
PLAN = "plan.md"
TODOS = "grok_build.Todo"  # these two are keys of the state in `RESOURCES`
JOBS = "grok_build.Scheduler"
STATE_FILES = (RESOURCES, PLAN_MODE, PLAN)


@dataclass
class StateChange:
    """Each part of the state adds to this what it has worked out."""

    files: dict[str, Content] = field(default_factory=dict)  # by name, only those that change
    phrases: list[str] = field(default_factory=list)  # for a preview, one for each part
    warnings: list[str] = field(default_factory=list)
    mode_to_log: str | None = None  # set if the log would otherwise end with another mode
    grok_will_remind: bool = False  # of plan mode or of its end, with the next prompt


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
