"""How soon each screen shows, on a session of a real shape and with an empty cache."""

import re
import statistics
from typing import NamedTuple

from bench.harness import bounded
from bench.real_data import PROMPTS
from bench.response import open_timeline

_TARGET = 1.0  # seconds
_PROGRESS = re.compile(r"… \d+%")


class _Times(NamedTuple):
    answered: float  # until the result or its progress shows
    done: float


def _wait(terminal, began, result):
    answered = terminal.wait(lambda screen: result in screen or _PROGRESS.search(screen))
    return _Times(answered - began, terminal.wait_for(result) - began)


def _timeline(subject, terminal):
    return _wait(terminal, subject.open(terminal, "open", subject.session.id), "replymark0")


def _changes(subject, terminal):
    open_timeline(subject, terminal)
    return _wait(terminal, terminal.press("d"), f".py · #{PROMPTS - 1} ")


def _all_changes(subject, terminal):
    _changes(subject, terminal)
    return _wait(terminal, terminal.press("a"), ".py · all prompts ")


def _preview(subject, terminal):
    open_timeline(subject, terminal)
    terminal.press("g")
    terminal.wait_for("system prompt")
    terminal.time_key("]")
    return _wait(terminal, terminal.press("r"), "before #0")


def _preview_command(subject, terminal):
    began = subject.open(terminal, "rewind", subject.session.id, "--before", "0")
    return _wait(terminal, began, "This was a preview")


def screens(subject, terminal, runs):
    for work, measure in (
        ("Timeline", _timeline),
        ("`d` on the last turn", _changes),
        ("`a`, for all prompts", _all_changes),
        ("`r` on the first prompt", _preview),
        ("`rewind --before 0`", _preview_command),
    ):
        times = []
        for _ in range(runs):
            subject.clear_cache()
            times.append(measure(subject, terminal))
            terminal.stop()
        done = statistics.median(each.done for each in times)
        if done <= _TARGET:
            bounded(f"{work}, until it shows", done, _TARGET)
        else:
            answered = statistics.median(each.answered for each in times)
            bounded(f"{work}, until its progress shows (done in {done:.2f} s)", answered, _TARGET)
