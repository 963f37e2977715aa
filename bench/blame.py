"""`grokview blame` in a project of very many sessions, against `git blame` of the same changes."""

import json
import shutil
import subprocess
import time
from functools import partial

from bench.data import SOURCE, SessionWriter
from bench.harness import PROGRAMS, bounded, compared, medians
from tests.rig.grok import Rig

_SESSIONS = 1000
_TURNS = 3
_LINES = 500  # of each file at first
_EVERY = {"often.py": 1, "seldom.py": 20}  # so many sessions, one changes the file
_QUICK_SECONDS = 0.5
_TIMES_GIT = 10


class _SharingWriter(SessionWriter):
    """A session whose first turns edit the files that the whole project works on."""

    def __init__(self, home, number, commits):
        super().__init__(home, 0, _TURNS)
        own = SessionWriter(home, number, _TURNS)
        self.number = number
        self.random = own.random
        self.start = own.start
        self.id = own.id
        self.folder = self.folder.with_name(own.id)
        self._commits = commits
        self._names = [name for name, every in _EVERY.items() if number % every == 0]

    def _edit(self, turn):
        if turn >= len(self._names):
            super()._edit(turn)
            return
        name = self._names[turn]
        path = self.cwd / name
        before = path.read_text("utf-8")
        lines = before.splitlines(keepends=True)
        place = self.random.choice([at for at, line in enumerate(lines) if "# mark" in line])
        old = lines[place]
        new = f"value = {self.number}  # mark {self.id}\nsession_{self.number}(value)\n"
        after = before.replace(old, new)
        result = f"The file {name} has been updated successfully."
        self._tool(
            turn,
            name="search_replace",
            kind="edit",
            arguments={"file_path": name, "old_string": old, "new_string": new},
            content={"type": "diff", "path": str(path), "oldText": old, "newText": new},
            raw={"type": "SearchReplace", "EditsApplied": {"tool_output_for_prompt": result}},
            result=result,
        )
        path.write_text(after, "utf-8")
        now = self._time(self.count)
        snapshots = {
            side: {name: {"path": name, "content": content, "captured_at": now}}
            for side, content in (("file_snapshots", before), ("after_snapshots", after))
        }
        self.points.append({"prompt_index": turn, "created_at": now, **snapshots})
        self._commits.append(_commit(name, after, self.start + self.count))


def _commit(name, text, seconds):
    """Return a commit as `git fast-import` reads it."""
    data = text.encode()
    head = f"commit refs/heads/main\ncommitter dev <dev@example.invalid> {seconds} +0000\ndata 0\n"
    return f"{head}M 644 inline {name}\ndata {len(data)}\n".encode() + data + b"\n"


def _make_project(home):
    """Return the project's directory. One that is already there is used again."""
    first = SessionWriter(home, 0, _TURNS)
    project = first.cwd
    if (home / "complete").exists():
        return project
    print(f"Writing {home} …", flush=True)
    shutil.rmtree(home, ignore_errors=True)
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", project], check=True)
    lines = SOURCE.splitlines()[:_LINES]
    text = "".join(
        f"{line}\n" if at % 5 else f"value = 0  # mark {at}\n" for at, line in enumerate(lines)
    )
    commits = [_commit(name, text, first.start) for name in _EVERY]
    for name in _EVERY:
        (project / name).write_text(text, "utf-8")
    for number in range(_SESSIONS):
        _SharingWriter(home, number, commits).write()
    git = partial(subprocess.run, cwd=project, check=True)
    git(["git", "fast-import", "--quiet"], input=b"".join(commits))
    git(["git", "reset", "--quiet"])
    git(["git", "gc", "--quiet"])
    (home / "complete").touch()
    return project


def against_git(home, runs):
    project = _make_project(home)
    environment = Rig(home).env

    def run(*argv):
        began = time.perf_counter()
        done = subprocess.run(argv, cwd=project, env=environment, capture_output=True, check=True)
        return time.perf_counter() - began, done.stdout

    def ours(name):
        seconds, output = run(PROGRAMS / "grokview", "blame", name, "--json")
        sessions = {line["session_id"] for line in json.loads(output)} - {None}
        if len(sessions) != _SESSIONS // _EVERY[name]:
            raise RuntimeError(f"{name} has lines of {len(sessions)} sessions")
        return seconds

    def gits(name):
        seconds, _ = run("git", "blame", name)
        return seconds

    for name, every in _EVERY.items():
        ours(name)  # which warms the cache
        our_time, git_time = medians(runs, partial(ours, name), partial(gits, name))
        work = f"`blame` of a file with {_SESSIONS // every:,} changes, warm"
        if _TIMES_GIT * git_time > _QUICK_SECONDS:
            compared(work, our_time, "`git blame`", git_time, _TIMES_GIT)
        else:
            bounded(work, our_time, _QUICK_SECONDS)
