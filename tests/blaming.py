"""Sessions that take turns on real files, for tests of blame."""

import itertools
from pathlib import Path

from grokview.store import Store
from tests.support import Handmade


class Team:
    """Makes sessions that share one clock."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.clock = itertools.count(1_790_000_000, 100)
        self.names = {}

    def agent(self, name, cwd=None, **summary):
        agent = Agent(self, cwd or self.workspace, name, **summary)
        self.names[agent.id] = name
        return agent

    def blame(self, name="a.py"):
        """Return each line's writer, such as "A0" for prompt 0 of A, or "-"."""
        return [self._label(line) for line in Store().blame(self.workspace / name)]

    def _label(self, line):
        if line.session_id is None:
            return "-"
        return f"{self.names[line.session_id]}{'x' if line.abandoned else line.prompt_index}"

    def retype(self, old, new, name="a.py"):
        """Edit a file as the user."""
        path = self.workspace / name
        assert old.encode() in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


class Agent(Handmade):
    """`edits` and `writes` are each a turn, and `runs` is one with a command."""

    def __init__(self, team, cwd, title, **summary):
        super().__init__(cwd, title, **summary)
        self.team = team

    def begin(self, text="Go on"):
        self.time = next(self.team.clock)
        self.prompt(text)

    def text(self, name):
        path = self.cwd / name
        return path.read_bytes().decode(errors="replace") if path.exists() else None

    def edits(self, old, new, name="a.py", snapshots=True, prompt="Go on"):
        self.begin(prompt)
        before = self.text(name)
        self.replace(name, old, new)
        self.finish(name, before, snapshots)

    def writes(self, text, name="a.py", prompt="Go on"):
        self.begin(prompt)
        before = self.text(name)
        path = Path(self.cwd, name)
        diff = {"type": "diff", "path": str(path), "oldText": before or "", "newText": text}
        result = f"{name} has been {'created' if before is None else 'written'}."
        output = {"type": "Text", "text": result}
        self.call("write", {"file_path": name}, result, content=[diff], rawOutput=output)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        self.finish(name, before)

    def finish(self, name, before, snapshots=True):
        if snapshots:
            self.point(**{name: (before, self.text(name))})
        self.end()
