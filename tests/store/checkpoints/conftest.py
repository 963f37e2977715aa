import os
import stat
import subprocess
from pathlib import Path

import pytest

from grokview.store.checkpoints import layout, status
from grokview.store.checkpoints.reader import Checkpoints
from grokview.store.checkpoints.taking import take_checkpoint
from grokview.store.disk.config import config_path


class Watched:
    """A workspace, whose checkpoints are taken in this process."""

    def __init__(self, home, root):
        self.home = home
        self.root = root
        self.reader = Checkpoints(home, str(root))
        self.database = layout.database_file(home, str(root))

    def run(self, command):
        subprocess.run(command, shell=True, cwd=self.root, check=True, stdout=subprocess.DEVNULL)

    def payload(self, event="pre_tool_use", **fields):
        usual = {"hookEventName": event, "sessionId": "s", "workspaceRoot": f"{self.root}/"}
        return usual | fields

    def attempt(self, event="pre_tool_use", **fields):
        return take_checkpoint(self.home, self.payload(event, **fields))

    def take(self, event="pre_tool_use", **fields):
        """Take a whole checkpoint, and return its mark."""
        assert self.attempt(event, **fields), self.problem()
        return self.reader.marks()[-1]

    def changes(self, command):
        """Return the kinds, before and after, of each path that a command changes."""
        earlier = self.take()
        self.run(command)
        changes = self.reader.changes(earlier, self.take())
        return {path: (before.kind, after.kind) for path, before, after in changes}

    def set_limits(self, **limits):
        path = Path(config_path())
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [f"{name} = {value}" for name, value in limits.items()]
        path.write_text("\n".join(["[checkpoints]", *lines]))

    def problem(self):
        return " ".join(found.problem or "" for found in status.workspaces(self.home)).strip()

    def stored(self, mark):
        """Return a checkpoint in the form of `on_disk`."""
        return {
            path: (state.kind, state.mode, self.reader.read(state) if state.hash else None)
            for path, state in self.reader.tree(mark).items()
        }

    def on_disk(self):
        found = {}
        for folder, subfolders, files in os.walk(self.root):
            if ".git" in subfolders:
                subfolders.remove(".git")
            for name in {*subfolders, *files} - {".git"}:
                path = Path(folder, name)
                found[str(path.relative_to(self.root))] = _describe(path)
        return found


def _describe(path):
    if path.is_symlink():
        return ("link", None, os.fsencode(os.readlink(path)))
    mode = stat.S_IMODE(path.stat().st_mode)
    return ("directory", mode, None) if path.is_dir() else ("file", mode, path.read_bytes())


@pytest.fixture
def watched(home, workspace):
    return Watched(home / ".grok", workspace)
