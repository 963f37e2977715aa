"""Writes a transcript a record at a time, in the shapes that Claude Code uses."""

import json
import uuid

from grokview.store.model.progress import finish
from grokview.store.model.session import Session
from grokview.store.sources.claude import ClaudeSource

_LAST = object()


class Transcript:
    def __init__(self, home):
        self.home = home
        self.id = str(uuid.uuid4())
        self.path = home / ".claude/projects/-shop" / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        self.last = None
        self._count = 0

    def append(self, text):
        with self.path.open("a") as file:
            file.write(text)

    def note(self, kind, **fields):
        self.append(json.dumps({"type": kind, **fields}, separators=(",", ":")) + "\n")

    def node(self, kind, after=_LAST, **fields):
        self._count += 1
        parent = self.last if after is _LAST else after
        self.last = f"n{self._count}"
        minutes, seconds = divmod(self._count, 60)
        record = {
            "parentUuid": parent,
            "type": kind,
            **fields,
            "uuid": self.last,
            "timestamp": f"2026-01-01T00:{minutes:02}:{seconds:02}.000Z",
            "cwd": str(self.home),
        }
        self.append(json.dumps(record, separators=(",", ":")) + "\n")
        return self.last

    def user(self, content, **fields):
        return self.node("user", message={"role": "user", "content": content}, **fields)

    def block(self, block, response=None, model="opus", **fields):
        message = {
            "id": response or f"msg{self._count}",
            "model": model,
            "content": [block],
            "usage": {"input_tokens": 1, "cache_read_input_tokens": 9, "output_tokens": 5},
        }
        return self.node("assistant", message=message, **fields)

    def reply(self, text, **fields):
        return self.block({"type": "text", "text": text}, **fields)

    def turn(self, prompt, **fields):
        """Write a whole turn, and return its last node."""
        self.user(prompt, **fields)
        self.reply(f"Re: {prompt}")
        return self.node("system", subtype="turn_duration", durationMs=7)

    def call(self, name, arguments, call_id="call", **fields):
        block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        return self.block(block, **fields)

    def result(self, content, call_id="call", is_error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": content}
        return self.user([{**block, "is_error": is_error}], **fields)

    def compact(self, before=_LAST, **facts):
        """Write a boundary and its summary, and return the summary's node."""
        summary = f"n{self._count + 2}"
        self.node(
            "system",
            after=None,
            subtype="compact_boundary",
            logicalParentUuid=self.last if before is _LAST else before,
            compactMetadata={
                "trigger": "manual",
                "preservedSegment": {"anchorUuid": summary},
                **facts,
            },
        )
        return self.user("The summary", isCompactSummary=True)

    def total(self, dollars, output_tokens, began=1, **fields):
        spent = {"opus": {"costUSD": dollars, "outputTokens": output_tokens}}
        self.note("cost-state", totalCostUSD=dollars, startTime=began, modelUsage=spent, **fields)

    def source(self):
        return ClaudeSource(self.home / ".grok", 30, 50)

    @property
    def session(self):
        return Session(self.id, "", str(self.home), str(self.path), 0, "claude")

    def read(self):
        conversation = self.source().open(self.session)
        finish(conversation.refresh())
        return conversation

    def entries(self, kind=None):
        return [entry for entry in self.read().everything() if kind in (None, entry.kind)]

    def calls(self):
        return [entry.tool for entry in self.entries("tool")]


def typed(entries, abandoned=False):
    return [
        entry.text
        for entry in entries
        if entry.kind == "user" and not entry.synthetic_reason and entry.abandoned == abandoned
    ]
