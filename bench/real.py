"""How soon each screen shows, on a session of a real shape and with an empty cache."""

import statistics

from bench.harness import bounded
from bench.real_data import PROMPTS
from bench.response import open_timeline

_TARGET = 1.0  # seconds


def _timeline(subject, terminal):
    began = subject.open(terminal, "open", subject.session.id)
    return terminal.wait_for("replymark0") - began


def _changes(subject, terminal):
    open_timeline(subject, terminal)
    began = terminal.press("d")
    return terminal.wait_for(f".py · #{PROMPTS - 1} ") - began


def _all_changes(subject, terminal):
    _changes(subject, terminal)
    began = terminal.press("a")
    return terminal.wait_for(".py · all prompts ") - began


def _preview(subject, terminal):
    open_timeline(subject, terminal)
    terminal.press("g")
    terminal.wait_for("system prompt")
    terminal.time_key("]")
    began = terminal.press("r")
    return terminal.wait_for("before #0") - began


def _preview_command(subject, _terminal):
    return subject.grokview("rewind", subject.session.id, "--before", "0", expect="restore")


def screens(subject, terminal, runs):
    for work, measure in (
        ("Timeline, until the last reply shows", _timeline),
        ("`d` on the last turn, until its diff shows", _changes),
        ("`a`, until the diff of all prompts shows", _all_changes),
        ("`r` on the first prompt, until the preview shows", _preview),
        ("`rewind --before 0`, the preview", _preview_command),
    ):
        times = []
        for _ in range(runs):
            subject.clear_cache()
            times.append(measure(subject, terminal))
            terminal.stop()
        bounded(work, statistics.median(times), _TARGET)
