"""Writes a session of the shape that days of real work leave: few prompts, and long turns."""

import json
import os
import subprocess

from bench.data import PROSE, SOURCE, XAI_METHOD, SessionWriter, text
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.writer.compaction import (
    compacted_history,
    compaction_document,
    compaction_update,
    write_compaction,
)

PROMPTS = 150
_CALLS_PER_PROMPT = 40
_COMPACTIONS = 34
_FILES = 200
_FILE_BYTES = 9000
_FILES_PER_PROMPT = 4  # which makes 12 MB of rewind points
# Ten calls, of which a turn has four rounds: one for each file that it edits.
_ROUND = ("read", "read", "read", "edit", "test", "read", "read", "edit", "test", "todo")


class RealWriter(SessionWriter):
    """Its edits really apply to its workspace, and its compactions fall within turns."""

    def __init__(self, home, number, turns, padding=0):
        super().__init__(home, number, turns, padding)
        self.calls = 0
        self.compactions = 0
        self.todos = {}

    def write(self, eventful=False):
        self._write_workspace()
        super().write()
        state = {"state": {"grok_build.Todo": {"todos": self.todos}}}
        (self.folder / "resources_state.json").write_text(json.dumps(state))
        (self.folder / "plan_mode.json").write_text(json.dumps({"state": "Inactive"}))

    def _write_workspace(self):
        (self.cwd / "src").mkdir(parents=True)
        for number in range(_FILES):
            content = SOURCE[number * _FILE_BYTES : (number + 1) * _FILE_BYTES]
            (self.cwd / f"src/module{number}.py").write_text(content, "utf-8")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self._time(-60))
        git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            subprocess.run([*git, *command], cwd=self.cwd, env=os.environ | dates, check=True)

    def _work(self, turn, edits, is_last):
        point = {"prompt_index": turn, "created_at": self._time(self.count)}
        point |= {"file_snapshots": {}, "after_snapshots": {}}
        for number in self.random.sample(range(_FILES), _FILES_PER_PROMPT):
            for kind in _ROUND:
                self._update("agent_thought_chunk", content=text(self._cut(PROSE, 300)))
                self._call(turn, kind, f"src/module{number}.py", point)
                self.calls += 1
                if self.calls * (_COMPACTIONS + 1) > (self.compactions + 1) * self._all_calls:
                    self._compact(turn + 1)
        for name in point["file_snapshots"]:
            point["after_snapshots"][name] = self._snapshot(name)
        self.points.append(point)

    @property
    def _all_calls(self):
        return self.turns * _CALLS_PER_PROMPT

    def _call(self, turn, kind, name, point):
        if kind == "read":
            self._read(turn)
        elif kind == "test":
            self._run_tests(turn, is_last=False)
        elif kind == "todo":
            self._write_todo(turn)
        else:
            self._replace_a_line(turn, name, point)

    def _snapshot(self, name):
        content = (self.cwd / name).read_text("utf-8")
        return {"path": name, "content": content, "captured_at": self._time(self.count + 1)}

    def _replace_a_line(self, turn, name, point):
        point["file_snapshots"].setdefault(name, self._snapshot(name))
        path = self.cwd / name
        before = path.read_text("utf-8")
        lines = before.splitlines(keepends=True)[1:-1]
        old = self.random.choice([line for line in lines if before.count(line) == 1])
        new = f"{old}# Call {self.calls}: {self._cut(PROSE, 60)}\n"
        path.write_text(before.replace(old, new), "utf-8")
        self._search_replace(turn, name, old, new)

    def _write_todo(self, turn):
        todo = {"content": f"Step {self.calls}", "status": "completed"}
        key = str(self.calls % 7)
        self.todos[key] = todo
        self._tool(
            turn,
            name="todo_write",
            kind="other",
            arguments={"todos": [{"id": key, **todo}]},
            content={"type": "content", "content": text("Updated.")},
            raw={"type": "Todo", "TodosUpdated": {"state": {"todos": self.todos}}},
            result="Updated.",
        )

    def _is_pruned(self, turn):
        return False  # a compaction comes sooner

    def _compact(self, turn):
        """It leaves all that grok's does: a request, a compaction file and a segment."""
        self.compactions += 1
        summary = f"Compaction {self.compactions}. {self._cut(PROSE, 6000)}"
        before = [Item(item) for item in self.chat]
        after = compacted_history(before, summary)
        document = compaction_document(self._random_id(), turn, after, self._time(self.count))
        write_compaction(self.folder, document, before, summary)
        self.chat = [item.data for item in after]
        update = compaction_update(document)
        self._update(update.pop("sessionUpdate"), XAI_METHOD, **update)
