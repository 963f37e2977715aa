"""Writes a transcript as Claude Code does."""

import re

from bench.data import PROSE, text
from bench.foreign_data import TranscriptWriter, diff_lines

_MODEL = "claude-opus-5-6"
_USAGE = {
    "input_tokens": 7,
    "cache_creation_input_tokens": 3000,
    "cache_read_input_tokens": 40_000,
    "output_tokens": 220,
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard",
    "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 3000},
}


class ClaudeWriter(TranscriptWriter):
    tool = "claude"

    def begin(self):
        folder = re.sub("[^A-Za-z0-9]", "-", str(self.cwd))
        self.open(self.home / ".claude/projects" / folder / f"{self.id}.jsonl")
        self._leaf = None
        self._prompt_id = ""
        self._note("mode", mode="normal")

    def _note(self, kind, **fields):
        self.append({"type": kind, **fields, "sessionId": self.id})

    def _node(self, kind, **fields):
        node_id = self.random_id()
        self.append(
            {
                "parentUuid": self._leaf,
                "isSidechain": False,
                "type": kind,
                **fields,
                "uuid": node_id,
                "timestamp": self.now(),
                "userType": "external",
                "entrypoint": "cli",
                "cwd": str(self.cwd),
                "sessionId": self.id,
                "version": "2.1.358",
                "gitBranch": "main",
            }
        )
        self._leaf = node_id
        return node_id

    def _user(self, content, **fields):
        message = {"role": "user", "content": content}
        return self._node("user", promptId=self._prompt_id, message=message, **fields)

    def _respond(self, *blocks):
        """Write the request, and a record for each block. Return the ids of those records."""
        self._note(
            "api-request",
            id=self.random_id(),
            timestamp=self.now(),
            params={"model": _MODEL, "max_tokens": 128_000},
            tail=[self.token(64) for _ in range(12)],
        )
        message = {
            "id": f"msg_{self.token(24)}",
            "type": "message",
            "role": "assistant",
            "model": _MODEL,
            "stop_reason": "end_turn" if blocks[-1]["type"] == "text" else "tool_use",
            "usage": _USAGE,
        }
        return [self._node("assistant", message=message | {"content": [each]}) for each in blocks]

    def _call(self, name, **arguments):
        call_id = f"toolu_{self.token(24)}"
        return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}

    def _result(self, call, record, content, facts):
        self._leaf = record  # so calls that were made together fork the chain
        blocks = [{"tool_use_id": call["id"], "type": "tool_result", "content": content}]
        self._user(blocks, toolUseResult=facts, sourceToolAssistantUUID=record)
        self._note("api-request-blob", hash=self.token(64), message={"content": blocks})

    def prompt(self, words):
        self._prompt_id = self.random_id()
        self._user(words, origin={"kind": "human"}, promptSource="typed")
        self._node("attachment", attachment={"type": "hook_success", "content": "No findings"})
        self._note("last-prompt", lastPrompt=words[:200], leafUuid=self._leaf)
        self._note("ai-title", aiTitle=self.title)

    def read(self, thought, files):
        thinking = {"type": "thinking", "thinking": thought, "signature": self.token(600)}
        calls = [self._call("Read", file_path=f"{self.cwd}/{name}") for name in files]
        _, *records = self._respond(thinking, *calls)
        for call, record, code in zip(calls, records, files.values(), strict=True):
            lines = [f"{number}\t{line}" for number, line in enumerate(code.splitlines(), 1)]
            file = {"filePath": call["input"]["file_path"], "content": code, "startLine": 1}
            self._result(call, record, "\n".join(lines), {"type": "text", "file": file})

    def edit(self, path, old, new):
        call = self._call("Edit", file_path=str(path), old_string=old, new_string=new)
        (record,) = self._respond(call)
        hunk = {
            "oldStart": 1,
            "oldLines": len(old.splitlines()),
            "newStart": 1,
            "newLines": len(new.splitlines()),
            "lines": diff_lines(old, new),
        }
        facts = {
            "filePath": str(path),
            "oldString": old,
            "newString": new,
            "originalFile": old,
            "structuredPatch": [hunk],
            "userModified": False,
            "replaceAll": False,
        }
        self._result(call, record, f"The file {path} has been updated.", facts)

    def run(self, command, output):
        call = self._call("Bash", command=command, description="Run the tests")
        (record,) = self._respond(call)
        self._result(call, record, output, {"stdout": output, "stderr": "", "interrupted": False})

    def reply(self, words):
        self._respond(text(words))
        self._node("system", subtype="turn_duration", durationMs=20_000)

    def compact(self, summary):
        before = self._leaf
        self._leaf = None
        self._node(
            "system",
            subtype="compact_boundary",
            logicalParentUuid=before,
            compactMetadata={"trigger": "auto", "preTokens": 160_000},
        )
        self._user(f"{self.cut(PROSE, 100)}\n\nSummary:\n{summary}", isCompactSummary=True)

    def place(self):
        return self._leaf

    def rewind(self, place):
        self._leaf = place
