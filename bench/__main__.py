"""Makes the data, runs grokview and its peers in turn, and prints Markdown tables."""

import argparse
import contextlib
import platform
from functools import partial
from pathlib import Path

import psutil

from bench import blame, changes, checkpoints, foreign, merge, picker, real, response
from bench.big import Big
from bench.harness import Subject, against_a_tenth, bounded, heading
from bench.last_turn import LastTurn, against_a_shorter_session
from bench.many import Many
from bench.real_data import PROMPTS, RealWriter
from bench.terminal import Terminal

_BIG_TURNS = 2700
_HUGE_PADDING = 4850  # bytes in each edited file, which make 300 MB of rewind points
_MANY_SESSIONS = 1000
_MANY_TURNS = 8
_SAME_TIME = 1.25  # the target for work that must not grow with the store
_TENFOLD_TIME = 10
_SLOW_RUNS = 3  # for work that takes many seconds


def _big_store(data):
    return Subject(data / "big", sessions=1, turns=_BIG_TURNS)


def _many_store(data):
    return Subject(data / "many", sessions=_MANY_SESSIONS, turns=_MANY_TURNS)


def _big(data, terminal, runs):
    subject = _big_store(data)
    heading("Big")
    Big(subject, terminal).against_grok(runs)


def _eventful(data, terminal, runs):
    subject = Subject(data / "eventful", sessions=1, turns=_BIG_TURNS, eventful=True)
    heading("Big, with compactions and rewind markers")
    Big(subject, terminal).against_grok(runs)


def _many(data, terminal, runs):
    subject = _many_store(data)
    heading("Many")
    Many(subject, terminal).against_peers(runs)


def _response(data, terminal, _runs):
    big = _big_store(data)
    many = _many_store(data)
    heading("Response")
    response.timeline_keys(big, terminal)
    response.keys_while_indexing(big, terminal)
    response.following(big, terminal)
    response.large_items(big, terminal)
    response.search_keys(many, terminal)


def _picker(data, terminal, _runs):
    many = _many_store(data)
    heading("Picker")
    picker.keys(many, terminal)
    picker.with_agents(many, terminal)


def _changes(data, terminal, runs):
    big = _big_store(data)
    heading("Changes")
    changes.opening_and_stepping(big, terminal, runs)
    changes.keys_in_a_long_diff(big, terminal)


def _foreign(data, terminal, runs):
    heading("Claude Code and Codex")
    foreign.large_transcripts(data / "foreign-big", _big_store(data), terminal, runs)
    foreign.first_paint(data / "foreign-many", _many_store(data), terminal, runs)
    foreign.warm_search(data / "foreign-many", _many_store(data), terminal, runs)


def _merge(_data, _terminal, runs):
    heading("Merge")
    merge.against_a_shorter_file(runs)


def _blame(data, _terminal, runs):
    heading("Blame")
    blame.against_git(data / "blame", runs)


def _checkpoints(data, _terminal, runs):
    heading("Checkpoints")
    checkpoints.against_git(data, 1000, runs)
    checkpoints.against_git(data, 10_000, runs)


def _checkpoints_80k(data, _terminal, runs):
    heading("Checkpoints of a large tree")
    checkpoints.against_git(data, 80_000, runs)


def _real(data, terminal, runs):
    subject = Subject(data / "real", sessions=1, turns=PROMPTS, writer=RealWriter)
    heading("A session of a real shape")
    real.screens(subject, terminal, runs)


def _huge_store(data):
    return Subject(data / "big10", sessions=1, turns=10 * _BIG_TURNS, padding=_HUGE_PADDING)


def _tenfold_turn(data, terminal, runs):
    huge = LastTurn(_huge_store(data), terminal)
    heading("One turn, at ten times the size")
    against_a_shorter_session(huge, LastTurn(_big_store(data), terminal), runs)


def _tenfold_big(data, terminal, runs):
    big = Big(_big_store(data), terminal)
    huge = Big(_huge_store(data), terminal)
    no_slower = partial(against_a_tenth, target=_SAME_TIME, runs=runs)
    in_proportion = partial(against_a_tenth, target=_TENFOLD_TIME, runs=_SLOW_RUNS)
    heading("Big, at ten times the size")
    no_slower("Timeline's first paint", huge.open, big.open)
    bounded("Peak memory, open and fully indexed", huge.our_memory, 200, "MB")
    in_proportion("Rewind preview, cold", huge.preview, big.preview)
    in_proportion("Fork", huge.fork, big.fork)
    in_proportion("Export", huge.export, big.export)


def _tenfold_many(data, terminal, runs):
    many = Many(_many_store(data), terminal)
    most = Many(Subject(data / "many10", sessions=10 * _MANY_SESSIONS, turns=_MANY_TURNS), terminal)
    no_slower = partial(against_a_tenth, target=_SAME_TIME, runs=runs)
    in_proportion = partial(against_a_tenth, target=_TENFOLD_TIME, runs=_SLOW_RUNS)
    heading("Many, at ten times the size")
    no_slower("Picker's first rows, cold", most.cold_picker, many.cold_picker)
    no_slower("Picker's first rows, warm", most.picker, many.picker)
    in_proportion(
        "Titles and prompts searchable", most.first_search_in_picker, many.first_search_in_picker
    )
    in_proportion("First `search`", most.cold_search, many.cold_search, runs=1)
    in_proportion("`search`, warm", most.search, many.search, runs=runs)


def _tenfold(data, terminal, runs):
    _tenfold_turn(data, terminal, runs)
    _tenfold_big(data, terminal, runs)
    _tenfold_many(data, terminal, runs)


_PARTS = {
    "big": _big,
    "eventful": _eventful,
    "many": _many,
    "response": _response,
    "picker": _picker,
    "changes": _changes,
    "foreign": _foreign,
    "real": _real,
    "merge": _merge,
    "blame": _blame,
    "checkpoints": _checkpoints,
    "checkpoints-80k": _checkpoints_80k,
    "tenfold-turn": _tenfold_turn,
    "tenfold-big": _tenfold_big,
    "tenfold-many": _tenfold_many,
    "tenfold": _tenfold,
}
_DEFAULT_PARTS = [name for name in _PARTS if not name.startswith("tenfold")]


def _options():
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"of {', '.join(_PARTS)} (default: all but the tenfold)"
    )
    parser.add_argument(
        "--data", type=Path, default=Path(".bench"), help="where the stores are kept"
    )
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    unknown = [name for name in options.parts if name not in _PARTS]
    if unknown:
        parser.error(f"no such part: {', '.join(unknown)}")
    return options


def main():
    options = _options()
    memory = psutil.virtual_memory().total / 2**30
    machine = f"{psutil.cpu_count()} cores, {memory:.0f} GiB, {platform.machine()}"
    print(f"{machine}, Python {platform.python_version()}")
    with contextlib.closing(Terminal()) as terminal:
        for name in options.parts or _DEFAULT_PARTS:
            _PARTS[name](options.data.resolve(), terminal, options.runs)


main()
