"""Claude Code and Codex at work on real files, writing the least that their transcripts have."""

import difflib
import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

from grokview.store import Store


class _Agent:
    def __init__(self, team, name):
        self.team = team
        self.cwd = team.workspace
        self.id = str(uuid.uuid4())
        self.time = next(team.clock)
        team.names[self.id] = name

    @property
    def session(self):
        return Store().find(self.id)

    def _append(self, record):
        self.time += 0.1
        stamp = datetime.fromtimestamp(self.time, UTC).isoformat(timespec="milliseconds")
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.file.open("a") as file:
            file.write(json.dumps({"timestamp": stamp.replace("+00:00", "Z"), **record}) + "\n")

    def text(self, name):
        return (self.cwd / name).read_bytes().decode()

    def _write(self, name, text):
        (self.cwd / name).parent.mkdir(parents=True, exist_ok=True)
        (self.cwd / name).write_bytes(text.encode())


def _hunks(old, new, context):
    sides = (old.splitlines(keepends=True), new.splitlines(keepends=True))
    lines = list(difflib.unified_diff(*sides, n=context))[2:]
    ended = (
        one if one.endswith("\n") else f"{one}\n\\ No newline at end of file\n" for one in lines
    )
    return "".join(ended)


def _structured_patch(old, new):
    shown = [re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text) for text in (old, new)]
    _, *parts = re.split(r"(?m)^@@ -(\d+)\S* \+(\d+)\S* @@\n", _hunks(*shown, 3))
    return [
        {"oldStart": int(old_start), "newStart": int(new_start), "lines": body.splitlines()}
        for old_start, new_start, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]


class ClaudeAgent(_Agent):
    def __init__(self, team, name):
        super().__init__(team, name)
        folder = re.sub("[^A-Za-z0-9]", "-", str(self.cwd))
        self.file = Path.home() / ".claude/projects" / folder / f"{self.id}.jsonl"
        self.leaf = None

    def _node(self, kind, content, **fields):
        node = {"type": kind, "uuid": str(uuid.uuid4()), "parentUuid": self.leaf}
        message = {"id": f"msg_{node['uuid']}", "role": kind, "content": content}
        self._append(
            node | {"cwd": str(self.cwd), "sessionId": self.id, "message": message} | fields
        )
        self.leaf = node["uuid"]

    def prompt(self, text="Go on", backups=()):
        """`backups` are the names of the files that the tool copies first."""
        self.time = next(self.team.clock)
        self._node("user", text, origin={"kind": "human"})
        tracked = {name: {"backupFileName": self._back_up(name)} for name in backups}
        snapshot = {"messageId": self.leaf, "trackedFileBackups": tracked}
        self._append(
            {"type": "file-history-snapshot", "messageId": self.leaf, "snapshot": snapshot}
        )

    def _back_up(self, name):
        if not (self.cwd / name).exists():
            return None
        copy = Path.home() / ".claude/file-history" / self.id / uuid.uuid4().hex
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes((self.cwd / name).read_bytes())
        return copy.name

    def ask(self, tool, arguments):
        call_id = f"toolu_{uuid.uuid4().hex}"
        self._node(
            "assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}]
        )
        return call_id

    def call(self, tool, arguments, details=None, said="Done.", is_error=False):
        result = {"type": "tool_result", "tool_use_id": self.ask(tool, arguments), "content": said}
        self._node("user", [result | {"is_error": is_error}], toolUseResult=details)

    def read(self, name):
        text = self.text(name).replace("\r\n", "\n")
        file = {"filePath": str(self.cwd / name), "content": text, "startLine": 1}
        details = {"type": "text", "file": file | {"totalLines": text.count("\n") + 1}}
        self.call("Read", {"file_path": file["filePath"]}, details)

    def edit(self, name, old, new, **details):
        found = self.text(name)
        before = found.replace("\r\n", "\n")
        after = before.replace(old, new, 1)
        self._write(name, after.replace("\n", "\r\n") if "\r\n" in found else after)
        arguments = {"file_path": str(self.cwd / name), "old_string": old, "new_string": new}
        recorded = {"oldString": old, "newString": new, "originalFile": before}
        recorded["structuredPatch"] = _structured_patch(before, after)
        self.call("Edit", arguments, recorded | details)

    def write(self, name, text, **details):
        recorded = {"type": "create", "content": text}
        if (self.cwd / name).exists():
            before = self.text(name)
            recorded |= {"type": "update", "originalFile": before}
            recorded["structuredPatch"] = _structured_patch(before, text)
        self._write(name, text)
        self.call("Write", {"file_path": str(self.cwd / name), "content": text}, recorded | details)

    def fork(self, name):
        fork = ClaudeAgent(self.team, name)
        for line in self.file.read_text().splitlines():
            record = json.loads(line) | {"sessionId": fork.id, "forkedFrom": {"sessionId": self.id}}
            fork._append(record)
        fork.leaf = self.leaf
        return fork


class CodexAgent(_Agent):
    def __init__(self, team, name):
        super().__init__(team, name)
        folder = Path.home() / ".codex/sessions/2026/09/21"
        self.file = folder / f"rollout-2026-09-21T12-00-00-{self.id}.jsonl"
        self._ordinal = 0
        self._turn_id = ""
        self._line(
            "session_meta", id=self.id, cwd=str(self.cwd), source="cli", history_mode="paginated"
        )

    def _line(self, kind, /, **payload):
        self._append({"ordinal": self._ordinal, "type": kind, "payload": payload})
        self._ordinal += 1

    def _item(self, kind, **fields):
        item = {"type": kind, "id": f"exec-{uuid.uuid4()}", **fields}
        self._line("event_msg", type="item_completed", turn_id=self._turn_id, item=item)

    def prompt(self, text="Go on"):
        self.time = next(self.team.clock)
        self._turn_id = str(uuid.uuid4())
        self._line("event_msg", type="task_started", turn_id=self._turn_id)
        self._item("UserMessage", content=[{"type": "text", "text": text}])

    def change(self, name, status="completed", **change):
        self._item("FileChange", changes={str(self.cwd / name): change}, status=status)

    def write(self, name, text):
        self._write(name, text)
        self.change(name, type="add", content=text)

    def update(self, name, text, move_to=None):
        hunks = _hunks(self.text(name), text, 1)
        (self.cwd / name).unlink()
        self._write(move_to or name, text)
        target = move_to and str(self.cwd / move_to)
        self.change(name, type="update", unified_diff=hunks, move_path=target)

    def edit(self, name, old, new):
        self.update(name, self.text(name).replace(old, new, 1))
