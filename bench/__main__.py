"""Makes the data, runs grokview and its peers in turn, and prints Markdown tables."""

import argparse
import contextlib
import platform
from functools import partial
from pathlib import Path

import psutil

from bench import response
from bench.big import Big
from bench.harness import Subject, bounded, compared, heading, medians
from bench.many import Many
from bench.terminal import Terminal

_TURNS, _SESSIONS = 2700, 1000
_PARTS = ("big", "eventful", "many", "response", "tenfold")


def tenfold(data, terminal, runs):
    big, huge = (
        Big(Subject(data / n, 1, _TURNS * k), terminal) for n, k in (("big", 1), ("big10", 10))
    )
    many, most = (
        Many(Subject(data / n, _SESSIONS * k, 8), terminal)
        for n, k in (("many", 1), ("many10", 10))
    )
    rows = (
        ("Timeline's first paint", huge.open, big.open, 1.25, runs),
        (
            "Picker's first rows, cold",
            partial(most.picker, True),
            partial(many.picker, True),
            1.25,
            runs,
        ),
        ("Picker's first rows, warm", most.picker, many.picker, 1.25, runs),
        ("Rewind preview", huge.preview, big.preview, 10, 3),
        ("Fork", huge.fork, big.fork, 10, 3),
        ("Export", huge.export, big.export, 10, 3),
        (
            "Titles and prompts searchable",
            most.first_search_in_picker,
            many.first_search_in_picker,
            10,
            3,
        ),
        ("First `search`", partial(most.search, True), partial(many.search, True), 10, 1),
        ("`search`, warm", most.search, many.search, 10, runs),
    )
    for work, large, usual, most_times, repeats in rows:
        ours, base = medians(repeats, large, usual)
        compared(work, ours, "a tenth of it", base, most_times)
    bounded("Peak memory, open and fully indexed", huge.memory["grokview"], 200, "MB")


def main():
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"of {', '.join(_PARTS)} (default: all but the last)"
    )
    parser.add_argument(
        "--data", type=Path, default=Path(".bench"), help="where the stores are kept"
    )
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    data, runs = options.data.resolve(), options.runs
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    memory = psutil.virtual_memory().total / 2**30
    machine = f"{psutil.cpu_count()} cores, {memory:.0f} GiB, {platform.machine()}"
    print(f"{machine}, Python {platform.python_version()}")
    with contextlib.closing(Terminal()) as terminal:
        for part in options.parts or _PARTS[:-1]:
            if part in ("big", "eventful"):
                subject = Subject(data / part, 1, _TURNS, eventful=part == "eventful")
                heading("Big" if part == "big" else "Big, with compactions and rewind markers")
                Big(subject, terminal).against_grok(runs)
            elif part == "many":
                subject = Subject(data / part, _SESSIONS, 8)
                heading("Many")
                Many(subject, terminal).against_peers(runs)
            elif part == "response":
                big, many = Subject(data / "big", 1, _TURNS), Subject(data / "many", _SESSIONS, 8)
                heading("Response")
                response.timeline_keys(big, terminal)
                response.keys_while_indexing(big, terminal)
                response.following(big, terminal)
                response.large_items(big, terminal)
                response.search_keys(many, terminal)
            else:
                heading("At ten times the size")
                tenfold(data, terminal, runs)


main()
