"""The scheduled jobs at a cut. Only those that the log shows to differ from now are touched."""

import re
import time
from collections import Counter
from dataclasses import dataclass, replace

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.clock import LATEST_TIME, parse_time, rfc3339
from grokview.store.sources.grok.state import words
from grokview.store.sources.grok.state.change import StateChange
from grokview.store.sources.grok.state.course import Course, Found, within
from grokview.store.sources.grok.wrappers import preview_of

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
_SCHEDULE = re.compile(r"every (\d{1,9}) (second|minute|hour|day)s?")
_LIFETIME = 7 * _SECONDS["day"]


@dataclass(frozen=True)
class _LoggedJob:
    first: Found  # the record that announced it
    last: Found  # the one that last said what it does
    is_deleted: bool = False

    @property
    def prompt(self) -> str:
        return as_str(self.last.update.get("prompt"))

    @property
    def terms(self) -> tuple[str, int | None]:
        return self.prompt, _interval(self.last)


def jobs_at_cut(course: Course, now: Json, change: StateChange) -> Json:
    """Return what takes the place of `now`, which is `{"tasks": [job]}`."""
    records = course.find(*words.JOBS)
    logged_then = _logged_jobs(within(course.then, records))
    logged_now = _logged_jobs(within(course.now, records))
    jobs = {as_str(job.get("id")): job for job in as_dicts(now.get("tasks"))}
    outcomes: Counter[str] = Counter()

    for job_id, logged in logged_now.items():
        if job_id in jobs and not _is_live(logged_then.get(job_id)):
            if _is_repetition(logged.first):
                change.warnings.append(_warning(logged, "stays, as the log lacks its beginning"))
            else:
                del jobs[job_id]
                outcomes["removed"] += 1

    for job_id, logged in logged_then.items():
        latest = logged_now.get(job_id)
        is_unchanged = latest and not latest.is_deleted and latest.terms == logged.terms
        if logged.is_deleted or is_unchanged:
            continue
        job = jobs.get(job_id) or _as_created(job_id, logged, records)
        prompt, interval = logged.terms
        if job is None or interval is None:
            change.warnings.append(_warning(logged, "cannot go back, as the log lacks its terms"))
        elif job_id not in jobs and _has_run_out(job):
            change.warnings.append(_warning(logged, "has run out since, and does not come back"))
        else:
            outcomes["changed back" if job_id in jobs else "brought back"] += 1
            jobs[job_id] = {**job, "prompt": prompt, "intervalSecs": interval}
            if job.get("prompt") != prompt:  # then grok drops the subagent that had the other one
                jobs[job_id]["chainResetPending"] = job.get("lastSubagentId") is not None

    if not outcomes:
        return now
    listed = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.items())
    change.phrases.append(f"scheduled jobs ({listed})")
    order = {job_id: place for place, job_id in enumerate(logged_then)}
    in_order = sorted(jobs, key=lambda job_id: order.get(job_id, -1))
    return {**now, "tasks": [jobs[job_id] for job_id in in_order]}


def for_fork(scheduler: Json) -> Json:
    """A job goes on with the subagent of its last run, and that one is the parent's."""
    fresh = {"lastSubagentId": None, "iterationsSinceFresh": 0}
    return {"tasks": [job | fresh for job in as_dicts(scheduler.get("tasks"))]}


def _logged_jobs(records: list[Found]) -> dict[str, _LoggedJob]:
    jobs: dict[str, _LoggedJob] = {}
    for record in records:
        job_id = as_str(record.update.get("task_id"))
        known = jobs.get(job_id)
        if known and record.kind == "scheduled_task_created" and _is_repetition(record):
            continue  # it may repeat what a rewind had made of the job, before that was undone
        if record.kind == "scheduled_task_created":  # a change is logged so too
            jobs[job_id] = _LoggedJob(known.first if known else record, record)
        elif record.kind == "scheduled_task_deleted" and known:
            jobs[job_id] = replace(known, is_deleted=True)
    return jobs


def _is_repetition(announcement: Found) -> bool:
    """On opening a session, grok announces the jobs that it already has, as revision 0."""
    return announcement.meta.get("x.ai/schedulerRevision") == 0


def _is_live(job: _LoggedJob | None) -> bool:
    return job is not None and not job.is_deleted


def _interval(record: Found) -> int | None:
    schedule = _SCHEDULE.fullmatch(as_str(record.update.get("human_schedule")))
    return int(schedule[1]) * _SECONDS[schedule[2]] if schedule else None


def _as_created(job_id: str, logged: _LoggedJob, records: list[Found]) -> Json | None:
    """Return a job as grok first stored it, or None if the log does not tell."""
    arguments = _creating_arguments(job_id, records)
    interval = _interval(logged.first)
    first_run = parse_time(logged.first.update.get("next_fire_at"))
    if arguments is None or interval is None or first_run is None:
        return None
    if not interval <= first_run < LATEST_TIME - _LIFETIME:
        return None
    recurs = _flag(arguments, "recurring", default=True)
    # grok dates a job back by one interval to have it run at once.
    made_at = first_run if _flag(arguments, "fire_immediately") else first_run - interval
    return {
        "id": job_id,
        "intervalSecs": interval,
        "prompt": logged.prompt,
        "recurring": recurs,
        "durable": _flag(arguments, "durable"),
        "createdAt": rfc3339(first_run - interval),
        "lastFiredAt": _last_run(job_id, records),
        "expiresAt": rfc3339(made_at + _LIFETIME) if recurs else None,
        "lastSubagentId": None,
        "iterationsSinceFresh": 0,
        "chainResetPending": False,
    }


def _creating_arguments(job_id: str, records: list[Found]) -> Json | None:
    arguments = {}
    for record in records:
        call_id = as_str(record.update.get("toolCallId"))
        result = as_dict(record.update.get("rawOutput"))
        if record.kind == "tool_call":
            arguments[call_id] = as_dict(record.update.get("rawInput"))
        elif result.get("type") == "SchedulerCreate" and result.get("id") == job_id:
            return arguments.get(call_id)
    return None


def _flag(arguments: Json, name: str, default: bool = False) -> bool:
    """Models also spell a flag as a word or a number."""
    value = arguments.get(name)
    return default if value is None else str(value).lower() in ("true", "yes", "1")


def _last_run(job_id: str, records: list[Found]) -> str | None:
    """Every branch counts, since no rewind takes a run back."""
    for record in reversed(records):
        if record.kind == "scheduled_task_fired" and record.update.get("task_id") == job_id:
            return rfc3339(record.time_ms / 1000)
    return None


def _has_run_out(job: Json) -> bool:
    expiry = parse_time(job["expiresAt"])
    return job["lastFiredAt"] is not None if expiry is None else expiry <= time.time()


def _warning(job: _LoggedJob, outcome: str) -> str:
    return f'The scheduled job "{preview_of(job.prompt)}" {outcome}.'
