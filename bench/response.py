"""How soon the screen answers: to keys, to appended lines, and under very large items."""

import itertools
import statistics
import time

from bench.big import restored
from bench.data import PROSE, SOURCE, text, update_line
from bench.harness import bounded

_PAUSE = 0.04  # between keys, about as fast as a held key repeats
_BODY = slice(2, -1)  # not the header, the search field or the progress line
_WORDS = ("import", "socket", "decimal", "buffer", "thread", "encoding", "parser", "header")


def key_times(terminal, keys):
    """Press each key, and return the seconds until the screen answered it."""
    times = []
    for key in keys:
        time.sleep(_PAUSE)
        times.append(terminal.time_key(key, _BODY))
    return times


def append_record(subject, kind, /, **fields):
    """Append a record to the log, and return the moment of it."""
    line = update_line(subject.session.id, kind, **fields).encode()
    with open(subject.session.folder / "updates.jsonl", "ab", buffering=0) as log:
        log.write(line)
    return time.perf_counter()


def _header(terminal):
    first_line, _, _ = terminal.screen().partition("\n")
    return first_line


def open_timeline(subject, terminal, indexed=True):
    subject.open(terminal, "open", subject.session.id)
    terminal.wait_for("replymark0")
    if indexed:
        # The cost shows in the header once the whole log is indexed.
        terminal.wait(lambda screen: "$" in screen.partition("\n")[0])
        time.sleep(1)


def timeline_keys(subject, terminal):
    open_timeline(subject, terminal)
    bounded("Move, median", statistics.median(key_times(terminal, "k" * 60 + "j" * 30)), 0.016)
    folds = []
    for _ in range(20):
        key_times(terminal, ["k"])
        folds += key_times(terminal, ["Space", "Space"])
    bounded("Fold, median", statistics.median(folds), 0.016)
    bounded("Page, median", statistics.median(key_times(terminal, ["PageUp"] * 60)), 0.033)


def keys_while_indexing(subject, terminal):
    """Only keys that were answered before the index was complete count."""
    for name, key, target in (("Move", "k", 0.032), ("Page", "PageUp", 0.066)):
        times = []
        while len(times) < 20:
            subject.clear_cache()  # or the log would not be scanned at all
            open_timeline(subject, terminal, indexed=False)
            for _ in range(10):
                elapsed = terminal.time_key(key, _BODY)
                if "$" in _header(terminal):
                    break
                times.append(elapsed)
                time.sleep(_PAUSE)
        bounded(f"{name} while the log is indexed, median", statistics.median(times), target)


def following(subject, terminal):
    with restored(subject):
        open_timeline(subject, terminal)
        process = terminal.processes()[0]
        process.cpu_percent()
        time.sleep(20)
        bounded("Idle, following a session, share of a core", process.cpu_percent(), 2, "%")
        times = []
        for number in range(100):
            time.sleep(0.1)
            if number % 10 == 0:
                kind = "user_message_chunk"
                flags = {"promptIndex": subject.turns + number // 10}
            else:
                kind = "agent_message_chunk"
                flags = {}
            began = append_record(subject, kind, content=text(f"livemark{number}x "), _meta=flags)
            times.append(terminal.wait_for(f"livemark{number}x") - began)
        terminal.stop()
    p95 = statistics.quantiles(times, n=20)[-1]
    bounded("A line appended, until on screen, p95", p95, 0.1)


def large_items(subject, terminal):
    """Time the slowest key while each item arrives, unfolds and is paged through."""
    reply = (f"{PROSE[:3000]}\n\n```python\n{SOURCE[:3000]}\n```\n\n" * 900)[:5_000_000]
    lines = [f"line {number}\n" for number in range(5000)]
    changed = "".join(line.upper() if n % 2 else line for n, line in enumerate(lines))
    diff = {"type": "diff", "path": "a.txt", "oldText": "".join(lines), "newText": changed}
    output = {"type": "content", "content": text("".join(map(str, range(200_000)))[:1_000_000])}
    call = {"status": "completed", "title": "large"}
    items = {
        "a 5 MB reply": ("agent_message_chunk", {"content": text(reply)}),
        "a 1 MB line": ("tool_call", {**call, "toolCallId": "line", "content": [output]}),
        "a diff of 5,000 lines": ("tool_call", {**call, "toolCallId": "diff", "content": [diff]}),
    }
    for name, (kind, fields) in items.items():
        with restored(subject):
            open_timeline(subject, terminal)
            key_times(terminal, "kk")
            append_record(subject, kind, **fields)
            times = [terminal.time_key(key, _BODY) for key in "k" * 80]
            times += key_times(terminal, ["G", "Space", "Space"])
            if kind == "tool_call":  # it started folded, so it is folded again now
                times += key_times(terminal, ["Space"])
            times += key_times(terminal, ["G"] + ["PageUp"] * 20)
            terminal.stop()
        bounded(f"Longest wait for a key, with {name}", max(times), 0.1)


def search_keys(subject, terminal):
    """Time each key until the results change. The words are chosen so that they always do."""
    subject.clear_cache()
    subject.open(terminal, cwd=subject.home)
    terminal.wait_for("project19")
    terminal.press("/", "promptmark0")
    terminal.wait_for("#7 prompt promptmark0")
    while_indexing = []
    after_indexing = []
    for word in itertools.cycle(_WORDS):
        terminal.press("C-u", word[0])
        terminal.wait_for(f" / {word[0]}\n")
        time.sleep(0.2)
        for letter in word[1:]:
            time.sleep(0.1)
            _, title, *_ = terminal.screen().split("\n")
            times = while_indexing if "indexing" in title else after_indexing
            times.append(terminal.time_key(letter, _BODY))
        if len(after_indexing) > 60:
            break
    terminal.stop()
    bounded("A search keystroke, median", statistics.median(after_indexing), 0.05)
    bounded("The same while indexing, median", statistics.median(while_indexing), 0.1)
