"""The sessions of Claude Code and Codex, against grok's of the same size."""

import shutil
from functools import partial

from bench.big import Big, peak_memory
from bench.claude_data import ClaudeWriter
from bench.codex_data import CodexWriter
from bench.harness import PROGRAMS, compared, medians
from bench.many import Many

_TOOLS = {"Claude Code": ClaudeWriter, "Codex": CodexWriter}
_LARGE_BYTES = 100_000_000
_SMALL_BYTES = 150_000
_SESSIONS_OF_EACH = 500
_ANY_AGE = ("--foreign-days", "36500")  # the data is kept, and so grows old
_NO_SLOWER = 1.1  # two runs of the same work differ by about this much


def make_stores(home, sessions, size):
    """Write so many sessions of each tool, unless they are there already."""
    if not (home / "complete").exists():
        print(f"Writing {home} …", flush=True)
        shutil.rmtree(home, ignore_errors=True)
        for writer in _TOOLS.values():
            for number in range(sessions):
                writer(home, number).write(size)
        (home / "complete").touch()


def _pointed_at(home, subject):
    """Return the subject's environment, with the other tools' stores of another home."""
    stores = {"CLAUDE_CONFIG_DIR": str(home / ".claude"), "CODEX_HOME": str(home / ".codex")}
    return subject.env | stores


class _Large:
    def __init__(self, session, big):
        self._session = session
        self._big = big
        self.memory = None  # in MB, from the last time that it was opened

    def open(self):
        terminal = self._big.terminal
        self._big.subject.clear_cache()
        argv = [str(PROGRAMS / "grokview"), "open", self._session.id]
        environment = _pointed_at(self._session.home, self._big.subject)
        began = terminal.start(argv, self._session.cwd, environment)
        elapsed = terminal.wait_for("replymark0") - began
        terminal.press("g")  # it reaches the top once the whole transcript is indexed
        terminal.wait_for("firstmark0")
        self.memory = peak_memory(terminal)
        terminal.stop()
        return elapsed


def large_transcripts(home, subject, terminal, runs):
    make_stores(home, 1, _LARGE_BYTES)
    big = Big(subject, terminal)
    for name, writer in _TOOLS.items():
        large = _Large(writer(home, 0), big)
        ours, usual = medians(runs, large.open, big.open)
        compared(f"Open 100 MB of {name}, cold", ours, "big", usual, target=2)
        compared(
            "Its peak memory, fully indexed", large.memory, "big", big.our_memory, 2, unit="MB"
        )


def _first_rows(subject, terminal, environment):
    argv = [str(PROGRAMS / "grokview"), *_ANY_AGE]
    began = terminal.start(argv, subject.home, environment)
    elapsed = terminal.wait_for("project19") - began
    terminal.stop()
    return elapsed


def first_paint(home, subject, terminal, runs):
    make_stores(home, _SESSIONS_OF_EACH, _SMALL_BYTES)
    first_rows = partial(_first_rows, subject, terminal)
    with_them = partial(first_rows, _pointed_at(home, subject))
    ours, usual = medians(3 * runs, with_them, partial(first_rows, subject.env))
    compared("Picker's first rows, with 1,000 of theirs", ours, "without", usual, _NO_SLOWER)


def warm_search(home, subject, terminal, runs):
    make_stores(home, _SESSIONS_OF_EACH, _SMALL_BYTES)
    subject.env = _pointed_at(home, subject)
    many = Many(subject, terminal)
    search = partial(many.search, *_ANY_AGE)
    search()  # fills the cache
    many.search_in_peer()
    ours, peer = medians(5 * runs, search, many.search_in_peer)
    compared("`search`, warm, with 1,000 of theirs", ours, "fast-resume", peer, target=2)
