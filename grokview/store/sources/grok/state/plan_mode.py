"""Plan mode at a cut. grok acts on `plan_mode.json`, and its TUI shows the log's last mode."""

from collections import defaultdict
from dataclasses import dataclass

from grokview.store.disk.states import Content
from grokview.store.disk.values import Json, as_dict, encode_document, parse_leniently
from grokview.store.sources.grok.log.marker import MODE_UPDATE, RESTORES_STATE
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.state import words
from grokview.store.sources.grok.state.change import PLAN_MODE, StateChange
from grokview.store.sources.grok.state.course import Course, Found, within


@dataclass
class _Mode:
    """What grok keeps of plan mode, followed through the log."""

    is_on: bool = False
    is_pending: bool = False  # the user has turned it on, and no prompt has followed
    was_on: bool = False
    reminders: int = 0  # grok sends the long reminder and the short one by turns
    owes_exit_reminder: bool = False

    def take_prompt(self) -> None:
        self.owes_exit_reminder = False
        if self.is_on:
            self._settle()
            self.reminders += 1

    def take(self, record: Found) -> None:
        result = as_dict(record.update.get("rawOutput"))
        if record.kind == MODE_UPDATE:
            self._switch(_is_plan(record))
            if RESTORES_STATE in record.meta:
                self._settle()
        elif "Entered" in result:
            self._settle()
        elif result.get("type") == "ExitPlanMode" and not self.is_on:
            self.owes_exit_reminder = False  # the tool's result has told the model
            self.reminders = 0
        elif record.kind == "background_tasks" and self.is_pending:
            self._switch(False)  # grok was opened again, and forgets a mode that no prompt used

    def _switch(self, is_on: bool) -> None:
        if is_on == self.is_on:
            return
        self.owes_exit_reminder = self.is_on and not self.is_pending
        self.is_on = is_on
        self.is_pending = is_on
        if is_on:
            self.reminders = 0

    def _settle(self) -> None:
        self.is_pending = False
        self.was_on = self.was_on or self.is_on

    def as_json(self) -> Json:
        return {
            "state": "Active" if self.is_on else "Inactive",  # "Pending" would not survive a resume
            "was_previously_active": self.was_on or self.is_on,
            "reminder_count": self.reminders,
            "pending_exit_reminder": self.owes_exit_reminder,
            "awaiting_plan_approval": False,
        }


def take_back_plan_mode(
    course: Course, content: Content, views: list[list[Span]], change: StateChange
) -> None:
    """`views` are the ways in which grok may read the new log: whole, or only what survives."""
    if content is None:
        return  # grok writes the file whenever the mode changes
    stored = parse_leniently(content)
    if stored is None:
        change.warnings.append(f"{PLAN_MODE} is damaged, so plan mode stays as it is.")
        return
    switches = [record for record in course.find(*words.SWITCHES) if record.kind == MODE_UPDATE]
    # Most sessions never switch, and each further word is a pass over the log.
    then = _followed(course.then, course.find(*words.PLAN_MODE)) if switches else _Mode()
    is_on = stored.get("state") == "Active"
    is_pending = False
    owes_exit_reminder = bool(stored.get("pending_exit_reminder"))
    if _is_explained(course, stored, then, switches):
        if then.is_on != is_on:
            change.phrases.append(f"plan mode (to {'on' if then.is_on else 'off'})")
        if stored | then.as_json() != stored:
            change.files[PLAN_MODE] = encode_document(stored | then.as_json())
        is_on = then.is_on
        is_pending = then.is_pending
        owes_exit_reminder = then.owes_exit_reminder
    elif course.dropped and is_on:
        change.warnings.append("The log does not tell when plan mode began, so it stays on.")

    change.grok_will_remind = is_on or owes_exit_reminder
    if is_pending or any(_ends_in_plan(within(view, switches)) != is_on for view in views):
        change.mode_to_log = "plan" if is_on else "default"


def _is_explained(course: Course, stored: Json, then: _Mode, switches: list[Found]) -> bool:
    """Whether there is a way back, on which the log accounts for any change of mode."""
    crossed = course.dropped + course.revived
    if not crossed:
        return False
    if any(RESTORES_STATE not in record.meta for record in within(crossed, switches)):
        return True
    # A switch by the user is logged only with the next prompt, but leaves its mark in the file.
    is_just_off = stored.get("pending_exit_reminder") or stored.get("state") == "ExitPending"
    return bool(is_just_off) or then.is_on == (stored.get("state") == "Active")


def _followed(spans: list[Span], records: list[Found]) -> _Mode:
    by_span = defaultdict(list)
    for record in records:
        by_span[record.span.position].append(record)
    mode = _Mode()
    for span in spans:
        if span.is_prompt:
            mode.take_prompt()
        for record in by_span[span.position]:
            mode.take(record)
        if span.compactions and mode.is_on:
            mode.reminders = 0
    return mode


def _ends_in_plan(switches: list[Found]) -> bool:
    return bool(switches) and _is_plan(switches[-1])


def _is_plan(switch: Found) -> bool:
    return switch.update.get("currentModeId") == "plan"
