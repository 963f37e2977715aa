"""How soon the changes screen opens, steps to another prompt, and answers keys in a long diff."""

import statistics
import time
from datetime import UTC, datetime

from bench.big import restored
from bench.data import SOURCE, line_of, text
from bench.harness import bounded
from bench.response import append_record, key_times, open_timeline

_STEPS = 40
_STEP_PAUSE = 0.1  # between steps, as when skimming
_DIFF_LINES = 5000


def _title(subject, prompt_index):
    """Return the diff's title. It is painted together with the diff."""
    return f"session{subject.session.number}_{prompt_index % 50}.py · #{prompt_index} "


def opening_and_stepping(subject, terminal, runs):
    """Each opening is the first of its process, so it includes loading the screen's code."""
    first = subject.turns - _STEPS
    openings = []
    for _ in range(runs):
        open_timeline(subject, terminal)
        key_times(terminal, "[" * _STEPS)
        time.sleep(0.5)
        began = terminal.press("d")
        openings.append(terminal.wait_for(_title(subject, first)) - began)
    bounded("`d` on a turn, until its diff shows, median", statistics.median(openings), 0.2)
    steps = []
    for prompt_index in range(first + 1, subject.turns):
        time.sleep(_STEP_PAUSE)
        began = terminal.press("]")
        steps.append(terminal.wait_for(_title(subject, prompt_index)) - began)
    terminal.stop()
    bounded("A step to the next prompt, median", statistics.median(steps), 0.05)


def _append_a_long_edit(subject):
    lines = [line for line in SOURCE.splitlines(keepends=True) if line.strip()][:_DIFF_LINES]
    old = "".join(lines)
    new = "".join(line.upper() if number % 2 else line for number, line in enumerate(lines))
    flags = {"promptIndex": subject.turns}
    append_record(subject, "user_message_chunk", content=text("Shout"), _meta=flags)
    diff = {"type": "diff", "path": str(subject.session.cwd / "long.py")}
    append_record(
        subject,
        "tool_call",
        toolCallId="long",
        title="search_replace",
        status="completed",
        content=[{**diff, "oldText": old, "newText": new}],
    )
    append_record(subject, "agent_message_chunk", content=text("replymark0"))
    now = datetime.now(UTC).isoformat()
    point = {"prompt_index": subject.turns, "created_at": now}
    for side, content in (("file_snapshots", old), ("after_snapshots", new)):
        point[side] = {"long.py": {"path": "long.py", "content": content, "captured_at": now}}
    with open(subject.session.folder / "rewind_points.jsonl", "a", encoding="utf-8") as points:
        points.write(line_of(point))


def keys_in_a_long_diff(subject, terminal):
    """Time the slowest key, from the step that brings the diff up."""
    with restored(subject):
        _append_a_long_edit(subject)
        open_timeline(subject, terminal)
        key_times(terminal, "[[")
        terminal.press("d")
        terminal.wait_for(_title(subject, subject.turns - 1))
        times = key_times(terminal, ["]", "Tab", "Tab"])
        terminal.wait_for(f"long.py · #{subject.turns} ")
        paging = ["PageDown"] * 20 + ["j"] * 10 + ["n"] * 10 + ["G"] + ["C-u"] * 10
        times += key_times(terminal, [*paging, "|", "g", *paging, "|"])
        terminal.stop()
    bounded(f"Longest wait for a key, in a diff of {_DIFF_LINES:,} lines", max(times), 0.1)
