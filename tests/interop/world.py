"""A git project in which the released grok works, and the calls that its model can make."""

import contextlib
import os
import subprocess
import threading
import time

from tests.rig.model import call, say

LINES = "".join(f"line {number}\n" for number in range(1, 21))
OK = [say("ok")]


def edit(path, old, new):
    return call("search_replace", file_path=path, old_string=old, new_string=new)


def edit_line_2(path="a.py"):
    return edit(path, "line 2\n", "two\n")


def edit_line_5(path="a.py"):
    return edit(path, "line 5\n", "five\n")


def write(path, content):
    return call("write", file_path=str(path), content=content)


def read(path):
    return call("read_file", target_file=path)


def shell(command):
    return call("run_terminal_command", command=command, description="Run a command")


def delegate(task, **options):
    return call("spawn_subagent", prompt=task, description=task, background=False, **options)


def statuses(report):
    """Return the status of each file in a rewind's report."""
    return {file["path"]: file["status"] for file in report["files"]}


def reasons(report):
    """Return the reason of each file in a rewind's report. A clean file has None."""
    return {file["path"]: file["reason"] for file in report["files"]}


def wait_for_next_second():
    """git and grok's log keep whole seconds. After this, new times differ from all earlier ones."""
    margin = 0.05  # the clock that stamps files lags a little
    time.sleep(1 - time.time() % 1 + margin)


class World:
    def __init__(self, rig, workspace, cli):
        self.rig = rig
        self.home = rig.home
        self.workspace = workspace
        self.cli = cli
        (self.home / ".gitconfig").write_text("[user]\nname = dev\nemail = dev@example.invalid\n")

    def commit_project(self, files=None):
        """Make a repository of the files, by default of a.py alone. Return `self.files()`."""
        for name, text in (files or {"a.py": LINES}).items():
            path = self.workspace / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        self.run("git init -qb main && git add -A && git commit -qm start")
        wait_for_next_second()
        return self.files()

    def run(self, command):
        """Run a shell command as the user."""
        subprocess.run(command, shell=True, cwd=self.workspace, check=True)

    def replace(self, name, old, new):
        """Edit a file as the user."""
        path = self.workspace / name
        content = path.read_bytes()
        assert old.encode() in content
        path.write_bytes(content.replace(old.encode(), new.encode()))

    def text(self, name):
        """Return a file's text with its own line ends, or None if there is no such file."""
        path = self.workspace / name
        return path.read_bytes().decode() if path.exists() else None

    def files(self):
        """Return the mode and bytes of each file outside .git, or the target of a link."""
        found = {}
        for path in self.workspace.rglob("*"):
            name = path.relative_to(self.workspace)
            if ".git" in name.parts:
                continue
            if path.is_symlink():
                found[str(name)] = os.readlink(path)
            elif path.is_file():
                found[str(name)] = (path.stat().st_mode, path.read_bytes())
        return found

    @contextlib.contextmanager
    def new_session(self, cwd=None):
        """Yield a running grok and the id of its session."""
        with self.rig.agent() as agent:
            yield agent, agent.new_session(cwd or self.workspace)

    def go_on(self, session):
        """Resume a session in grok for one more turn."""
        with self.rig.agent() as agent:
            agent.load(session, self.workspace)
            agent.prompt(session, "Go on", OK)

    def tool_results(self):
        """Return the tool results in the model's last request."""
        items = self.rig.model.last_input()
        return [item["output"] for item in items if item.get("type") == "function_call_output"]

    def preview(self, session, before):
        return self.cli("rewind", session, "--before", before, "--json").json

    def rewind(self, session, before, *options):
        """Rewind with the choices that the preview preselects. Return the report."""
        apply = ["--on-conflict", "merge", "--yes", "--json"]
        report = self.cli("rewind", session, "--before", before, *apply, *options).json
        assert report["applied"]
        return report

    def fork(self, session, before, *options):
        return self.cli("fork", session, "--before", before, "--json", *options).json


def cancelled_turn(agent, session, prompt, *replies):
    """Play the replies, then cancel the turn while grok waits for the next one."""
    asked = threading.Event()
    cancelled = threading.Event()

    def keep_grok_waiting():
        asked.set()
        cancelled.wait(120)
        return OK

    finish = agent.begin_prompt(session, prompt, *replies, keep_grok_waiting)
    try:
        assert asked.wait(120)
        agent.notify("session/cancel", sessionId=session)
        assert finish()["stopReason"] == "cancelled"
    finally:
        cancelled.set()
