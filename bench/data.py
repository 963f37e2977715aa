"""Writes large stores in grok's format, the same for the same arguments.

Line shapes follow sessions that grok recorded; the text is cut from Python's standard library.
The last turn of session S has `promptmarkS`, `outputmarkS` and `replymarkS` in it.
"""

import json
import random
import re
import shutil
import subprocess
import sysconfig
import uuid
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

_MODULES = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
SOURCE = "".join(path.read_text("utf-8") for path in _MODULES)
PROSE = " ".join(re.findall(r"(?m)^\s*# ([A-Za-z][A-Za-z ,.']+)$", SOURCE))
_EPOCH = 1_780_000_000
XAI_METHOD = "_x.ai/session/update"
_COMPACT_EVERY = 250  # turns
_REWIND_EVERY = 110
_REWOUND_TURNS = 3
_UNPRUNED_TURNS = 10
_PROJECTS = 20
_SECONDS_BETWEEN_SESSIONS = 900
_LONGEST_TEXT = 50_000


def line_of(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n"


def text(value):
    return {"type": "text", "text": value}


def update_line(session, kind, /, method="session/update", meta=None, **fields):
    params = {
        "sessionId": session,
        "update": {"sessionUpdate": kind, **fields},
        "_meta": meta or {},
    }
    seconds = params["_meta"].get("agentTimestampMs", 0) // 1000
    return line_of({"timestamp": seconds, "method": method, "params": params})


def _user(words, **fields):
    return {"type": "user", "content": [text(words)], **fields}


def _uuid7(seconds, chance):
    """Return an id that starts with its time, as grok's session ids do."""
    milliseconds = (seconds * 1000) << 80
    version = 7 << 76
    variant = 0b10 << 62
    return str(uuid.UUID(int=milliseconds | version | variant | chance.getrandbits(62)))


class SessionWriter:
    def __init__(self, home, number, turns, padding=0):
        """`padding` is the length of a text that every edited file begins with."""
        self.padding = SOURCE[:padding]
        self.number = number
        self.turns = turns
        self.random = random.Random(f"{number}/{turns}")
        self.start = _EPOCH + number * _SECONDS_BETWEEN_SESSIONS
        self.count = 0  # of records, which are a second apart
        self.prompt_id = ""
        self.id = _uuid7(self.start, self.random)
        self.cwd = home / f"project{number % _PROJECTS}"
        self.folder = home / ".grok/sessions" / quote(str(self.cwd), safe="") / self.id
        self.user_info = f"<user_info>\nWorkspace Path: {self.cwd}\n</user_info>"
        self.chat = [
            {"type": "system", "content": "You are a coding agent."},
            _user(self.user_info),
        ]
        self.points = []

    def write(self, eventful=False):
        """An eventful session has compactions and rewind markers."""
        self.folder.mkdir(parents=True)
        if not self.cwd.exists():
            # Without a repository of its own, its workspace would be the checkout around it.
            subprocess.run(["git", "init", "--quiet", self.cwd], check=True)
        with open(self.folder / "updates.jsonl", "w", encoding="utf-8") as self.log:
            for turn in range(self.turns):
                if eventful and turn and turn % _COMPACT_EVERY == 0:
                    self._compact(turn)
                if eventful and turn % _REWIND_EVERY == _REWIND_EVERY - 1:
                    self._abandon_a_branch(turn)
                self._turn(turn, edits=True)
        for name, rows in (("chat_history.jsonl", self.chat), ("rewind_points.jsonl", self.points)):
            (self.folder / name).write_text("".join(map(line_of, rows)), "utf-8")
        self._write_summary()

    def _write_summary(self):
        title = " ".join(self._cut(PROSE, 200).split()[1:7]).capitalize() or "Untitled"
        summary = {
            "info": {"id": self.id, "cwd": str(self.cwd)},
            "session_summary": title,
            "generated_title": title,
            "created_at": self._time(0),
            "updated_at": self._time(self.count),
            "last_active_at": self._time(self.count),
            "num_messages": self.count,
            "num_chat_messages": len(self.chat),
            "current_model_id": "grok-4.5",
            "chat_format_version": 1,
            "sandbox_profile": "off",
        }
        (self.folder / "summary.json").write_text(json.dumps(summary, indent=2), "utf-8")

    def _cut(self, source, typical):
        """Return a random stretch of the source, of about the typical length."""
        at = self.random.randrange(len(source) - _LONGEST_TEXT)
        length = min(_LONGEST_TEXT, 20 + int(self.random.expovariate(1 / typical)))
        return source[at : at + length].strip()

    def _random_id(self):
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def _time(self, offset):
        return datetime.fromtimestamp(self.start + offset, UTC).isoformat()

    def _update(self, kind, /, method="session/update", **fields):
        self.count += 1
        meta = {
            "totalTokens": 20_000,
            "eventId": f"{self.id}-{self.count}",
            "promptId": self.prompt_id,
            "agentTimestampMs": (self.start + self.count) * 1000,
            "turnStartMs": self.start * 1000,
        }
        self.log.write(update_line(self.id, kind, method, meta, **fields))

    def _tool(self, turn, *, name, kind, arguments, content, raw, result):
        call = f"call_{self.random.getrandbits(64):016x}"
        meta = {"x.ai/tool": {"version": 1, "name": name, "kind": kind, "namespace": "grok_build"}}
        known = {"toolCallId": call, "rawInput": arguments, "_meta": meta}
        title = f"{kind.title()} `{next(iter(arguments.values()))}`"
        self._update("tool_call", title=name, **known)
        self._update("tool_call_update", kind=kind, title=title, **known)
        self._update(
            "tool_call_update",
            toolCallId=call,
            status="completed",
            content=[content],
            rawOutput=raw,
        )
        calls = [{"id": call, "name": name, "arguments": json.dumps(arguments)}]
        kept = "[Tool result omitted — too old]" if self._is_pruned(turn) else result
        self.chat.append({"type": "assistant", "content": "", "tool_calls": calls})
        self.chat.append({"type": "tool_result", "tool_call_id": call, "content": kept})

    def _turn(self, turn, edits):
        is_last = turn == self.turns - 1
        self.prompt_id = self._random_id()
        self._prompt(turn, is_last)
        self._work(turn, edits, is_last)
        self._reply(is_last)
        usage = {
            "inputTokens": 60_000,
            "outputTokens": 900,
            "totalTokens": 60_900,
            "cachedReadTokens": 40_000,
            "modelCalls": 5,
            "costUsdTicks": 900_000_000,
        }
        self._update(
            "turn_completed",
            XAI_METHOD,
            prompt_id=self.prompt_id,
            stop_reason="end_turn",
            usage=usage,
        )

    def _work(self, turn, edits, is_last):
        self._update("agent_thought_chunk", content=text(self._cut(PROSE, 400)))
        self._read(turn)
        self._read(turn)
        if edits:
            self._edit(turn)
        self._run_tests(turn, is_last)

    def _is_pruned(self, turn):
        return self.turns - turn > _UNPRUNED_TURNS

    def _prompt(self, turn, is_last):
        prompt = self._cut(PROSE, 200)
        if is_last:
            prompt = f"promptmark{self.number} {prompt}"
        flags = {"modelId": "grok-4.5", "promptIndex": turn}
        self._update("user_message_chunk", content=text(prompt), _meta=flags)
        self.chat.append(_user(f"<user_query>\n{prompt}\n</user_query>", prompt_index=turn))

    def _read(self, turn):
        path = f"src/module{self.random.randrange(200)}.py"
        code = self._cut(SOURCE, 2500)
        read = {"content": code, "content_concise": code, "absolute_path": f"{self.cwd}/{path}"}
        self._tool(
            turn,
            name="read_file",
            kind="read",
            arguments={"target_file": path},
            content={"type": "content", "content": text(code)},
            raw={"type": "ReadFile", "FileContent": {**read, "offset": None, "raw_output": code}},
            result=code,
        )

    def _run_tests(self, turn, is_last):
        output = self._cut(PROSE, 600)
        if is_last:
            output += f" outputmark{self.number}"
        result = f"exit: 0\n{output}"
        raw = {
            "type": "Bash",
            "output": list(output.encode()),
            "output_for_prompt": result,
            "exit_code": 0,
        }
        self._tool(
            turn,
            name="run_terminal_command",
            kind="execute",
            arguments={"command": "pytest -q", "description": "Run the tests"},
            content={"type": "content", "content": text(output)},
            raw=raw,
            result=result,
        )

    def _reply(self, is_last):
        prose = self._cut(PROSE, 500)
        code = self._cut(SOURCE, 300)
        reply = f"## Result\n\n{prose}\n\n```python\n{code}\n```"
        if is_last:
            reply += f"\n\nreplymark{self.number}"
        self._update("agent_message_chunk", content=text(reply))
        self.chat.append({"type": "assistant", "content": reply})

    def _search_replace(self, turn, name, old, new):
        path = self.cwd / name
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

    def _edit(self, turn):
        old = self._cut(SOURCE, 200)
        new = self._cut(SOURCE, 300)
        name = f"session{self.number}_{turn % 50}.py"
        path = self.cwd / name
        self._search_replace(turn, name, old, new)
        before = path.read_text("utf-8") if path.exists() else None
        after = self.padding + new
        path.write_text(after, "utf-8")
        now = self._time(self.count)
        self.points.append(
            {
                "prompt_index": turn,
                "created_at": now,
                "file_snapshots": {name: {"path": name, "content": before, "captured_at": now}},
                "after_snapshots": {name: {"path": name, "content": after, "captured_at": now}},
            }
        )

    def _abandon_a_branch(self, turn):
        kept = len(self.chat)
        for later in range(turn, min(self.turns - 1, turn + _REWOUND_TURNS)):
            self._turn(later, edits=False)
        del self.chat[kept:]
        self._update(
            "rewind_marker",
            XAI_METHOD,
            target_prompt_index=turn,
            created_at=self._time(self.count),
        )

    def _compact(self, turn):
        summary = f"This session is being continued.\n\nSummary:\n{self._cut(PROSE, 3000)}"
        tagged = [
            _user(words, synthetic_reason="compaction_meta") for words in (self.user_info, summary)
        ]
        self.chat = [self.chat[0], *tagged]
        name = self._random_id()
        fields = {
            "checkpoint_id": name,
            "prompt_index_at_compaction": turn,
            "schema_version": 1,
            "created_at": self._time(self.count),
        }
        path = self.folder / "compaction_checkpoints" / f"{name}.json"
        path.parent.mkdir(exist_ok=True)
        history = {"compacted_history": self.chat, "original_user_info": self.user_info}
        path.write_text(line_of({**fields, **history, "reread_file_paths": []}), "utf-8")
        self._update(
            "compaction_checkpoint",
            XAI_METHOD,
            checkpoint_file=f"{path.parent.name}/{path.name}",
            **fields,
        )


def make_store(home, sessions, turns, eventful=False, padding=0, writer=SessionWriter):
    """Return the newest session. A store that is already there is used again."""
    if not (home / "complete").exists():
        print(f"Writing {home} …", flush=True)
        shutil.rmtree(home, ignore_errors=True)
        for number in range(sessions):
            writer(home, number, turns, padding).write(eventful)
        (home / "complete").touch()
    return SessionWriter(home, sessions - 1, turns)
