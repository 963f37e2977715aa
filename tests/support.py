"""Small tools for tests: reading files back, and writing sessions by hand."""

import contextlib
import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

from grokview.store import Call, Store
from grokview.store.model.clock import rfc3339
from grokview.store.sources.grok.layout import group_name


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


def patch_json(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def tree(*roots):
    """Every directory, link and file with its mode and bytes. Lock files stay behind by design."""
    found = {}
    for path in (path for root in roots for path in root.rglob("*") if path.suffix != ".lock"):
        content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        found[str(path)] = path.lstat().st_mode, content
    return found


def git(directory, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=directory, capture_output=True, check=True
    )
    return done.stdout.decode()


def commit_everything(directory):
    for command in (["init"], ["add", "."], ["commit", "--allow-empty", "-m", "Start"]):
        git(directory, *command)


@contextlib.contextmanager
def held_open(directory):
    """Another process holds the session, as an editor's grok does."""
    with open(directory / "events.jsonl", "ab") as events:
        waiting = [sys.executable, "-c", "input()"]
        process = subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=events)
    try:
        yield
    finally:
        process.communicate(b"\n")


def fake_program(directory, name, script):
    directory.mkdir(exist_ok=True)
    (directory / name).write_text(f"#!/bin/sh\n{script}\n")
    (directory / name).chmod(0o755)


def edit(recording, name, text):
    """One recorded call that writes a file."""
    call, path = Call.of("write", file_path=name, content=text), Path(recording.session.cwd, name)
    recording.respond(calls=[call])
    with recording.editing(call, name):
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    recording.tool_result(call, f"Wrote {name}.")


def tick():
    """Wait until file times, which are coarser than the log's, have moved on."""
    time.sleep(0.02)


def shell(recording, command):
    """One recorded command, which really runs."""
    call = Call.of("run_terminal_command", command=command)
    recording.respond(calls=[call])
    tick()
    subprocess.run(command, shell=True, cwd=recording.session.cwd, check=True, capture_output=True)
    recording.tool_result(call, "", exit_code=0)


class Handmade:
    """A session written line by line, for shapes that no recording has."""

    def __init__(self, cwd, title="Handmade", **summary):
        self.cwd, self.id, self.time = Path(cwd), str(uuid.uuid4()), 1_790_000_000
        self.directory = Store().home / "sessions" / group_name(str(cwd)) / self.id
        self.directory.mkdir(parents=True)
        self.log, self.chat = (
            self.directory / "updates.jsonl",
            self.directory / "chat_history.jsonl",
        )
        self.points = self.directory / "rewind_points.jsonl"
        self.prompts = self.calls = 0
        times = dict.fromkeys(("created_at", "updated_at"), rfc3339(self.time))
        basic = {"info": {"id": self.id, "cwd": str(cwd)}, "session_summary": title, **times}
        basic |= {"num_messages": 0, "current_model_id": "grok-4.5"}
        (self.directory / "summary.json").write_text(json.dumps(basic | summary))
        self.item("system", content="A system prompt.")
        self.user("<user_info>\nA preamble.\n</user_info>")

    @property
    def session(self):
        return Store().find(self.id)

    def line(self, kind, /, **fields):
        self.time += 1
        params = {"sessionId": self.id, "update": {"sessionUpdate": kind, **fields}}
        envelope = {"timestamp": self.time, "method": "session/update", "params": params}
        return json.dumps(envelope).encode() + b"\n"

    def update(self, kind, /, **fields):
        append(self.log, self.line(kind, **fields))

    def item(self, kind, /, **fields):
        append(self.chat, json.dumps({"type": kind, **fields}).encode() + b"\n")

    def user(self, text, **fields):
        self.item("user", content=[{"type": "text", "text": text}], **fields)

    def prompt(self, *blocks, index=None):
        index = self.prompts if index is None else index
        self.prompts = index + 1
        for block in blocks:
            content = {"type": "text", "text": block} if isinstance(block, str) else block
            self.update("user_message_chunk", content=content, _meta={"promptIndex": index})
        words = " ".join(block for block in blocks if isinstance(block, str))
        self.user(f"<user_query>\n{words}\n</user_query>", prompt_index=index)

    def reply(self, text):
        self.update("agent_message_chunk", content={"type": "text", "text": text})
        self.item("assistant", content=text)

    def end(self, reason="end_turn", **fields):
        self.update("turn_completed", stop_reason=reason, **fields)

    def turn(self, *blocks, reply="Done.", index=None):
        self.prompt(*blocks, index=index)
        self.reply(reply)
        self.end()

    def call(self, name, arguments, output="ok", content=None, **fields):
        self.calls += 1
        call_id = f"call_{self.calls}"
        self.update("tool_call", toolCallId=call_id, title=name, rawInput=arguments)
        content = content or [{"type": "content", "content": {"type": "text", "text": output}}]
        done = {"status": "completed", "rawOutput": {"type": "Text", "text": output}} | fields
        self.update("tool_call_update", toolCallId=call_id, content=content, **done)
        call = {"id": call_id, "name": name, "arguments": json.dumps(arguments)}
        self.item("assistant", content="", tool_calls=[call])
        self.item("tool_result", tool_call_id=call_id, content=output)

    def command(self, text):
        content = {"type": "text", "text": f"! {text}", "_meta": {"bash_command": text}}
        self.update("user_message_chunk", content=content)
        self.user(f"I executed a terminal command: `{text}`")
        self.end()

    def replace(self, name, old, new, **fields):
        """A `search_replace` call, logged as grok logs one, and made on disk."""
        path = self.cwd / name
        raw = path.read_bytes().decode()
        text = raw.replace("\r\n", "\n")
        *above, prefix = text[: text.index(old)].split("\n")
        context = "".join(f"{line}\n" for line in above[-3:])
        detail = {"new_line": len(above) + 1, "line_prefix": prefix, "context_before": context}
        diff = {"type": "diff", "path": str(path), "oldText": old, "newText": new}
        self.call(
            "search_replace", {}, content=[{**diff, "_meta": {"details": [detail]}}], **fields
        )
        path.write_bytes(
            text.replace(old, new, 1).replace("\n", "\r\n" if "\r\n" in raw else "\n").encode()
        )

    def point(self, index=None, **files):
        """Each file is given as its content before and after."""
        self.time += 1
        now = rfc3339(self.time)
        before, after = (
            {
                name: {"path": name, "content": pair[side], "captured_at": now}
                for name, pair in files.items()
            }
            for side in (0, 1)
        )
        point = {"prompt_index": self.prompts - 1 if index is None else index, "created_at": now}
        append(
            self.points,
            json.dumps(point | {"file_snapshots": before, "after_snapshots": after}).encode()
            + b"\n",
        )


IMAGE = {"type": "image", "mimeType": "image/png", "data": "A" * 4000}
