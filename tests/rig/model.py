"""A scripted model on loopback, which speaks the Responses API."""

from __future__ import annotations

import json
import sys
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Reply = list[Json]  # one model response: Responses API output items
# A function runs when grok asks for that reply, so it can act in the middle of a turn.
ScriptedReply = Reply | Callable[[], Reply]

MODEL = "grok-4.5"


def _id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def say(text: str) -> Json:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {
        "type": "message",
        "id": _id("msg"),
        "role": "assistant",
        "status": "completed",
        "content": content,
    }


def think(text: str) -> Json:
    return {
        "type": "reasoning",
        "id": _id("rs"),
        "status": "completed",
        "summary": [{"type": "summary_text", "text": text}],
        "encrypted_content": uuid.uuid4().hex * 4,
    }


def call(tool: str, /, **arguments: Any) -> Json:
    return {
        "type": "function_call",
        "call_id": _id("call"),
        "name": tool,
        "arguments": json.dumps(arguments),
    }


def web_search(query: str) -> Json:
    """A tool that runs on the model's server: grok stores it as a backend tool call."""
    action = {"type": "search", "query": query, "sources": []}
    return {"type": "web_search_call", "id": _id("ws"), "status": "completed", "action": action}


def remote_session(session: str, title: str, first_prompt: str) -> Json:
    """A session of another machine, as xAI's registry lists it."""
    return {
        "sessionId": session,
        "summary": title,
        "firstPrompt": first_prompt,
        "createdAt": "2026-12-01T10:00:00Z",
        "updatedAt": "2026-12-02T10:00:00Z",
        "lastTurnNumber": 3,
        "cwd": "/Users/dev/shop",
        "status": "active",
        "gcsTracePrefix": "",
        "gcsBucket": "",
    }


def _events(reply: Reply, input_tokens: int) -> Iterator[Json]:
    response = {"id": _id("resp"), "object": "response", "created_at": 0, "model": MODEL}
    yield {
        "type": "response.created",
        "response": {**response, "status": "in_progress", "output": []},
    }
    for position, item in enumerate(reply):
        place = {"item_id": item.get("id") or item["call_id"], "output_index": position}
        if item["type"] == "message":
            for line in item["content"][0]["text"].splitlines(keepends=True):
                yield {
                    "type": "response.output_text.delta",
                    "content_index": 0,
                    "delta": line,
                    "logprobs": [],
                    **place,
                }
        elif item["type"] == "reasoning":
            yield {
                "type": "response.reasoning_summary_text.delta",
                "summary_index": 0,
                "delta": item["summary"][0]["text"],
                **place,
            }
        elif item["type"] == "web_search_call":
            yield {"type": "response.web_search_call.in_progress", **place}
            yield {"type": "response.output_item.done", "output_index": position, "item": item}
    output_tokens = len(json.dumps(reply)) // 4
    usage = {
        "input_tokens": input_tokens,
        "output_tokens": output_tokens,
        "total_tokens": input_tokens + output_tokens,
        "input_tokens_details": {"cached_tokens": input_tokens // 2},
        "output_tokens_details": {"reasoning_tokens": output_tokens // 5},
        "cost_in_usd_ticks": (input_tokens + 5 * output_tokens) * 20_000,
    }
    yield {
        "type": "response.completed",
        "response": {**response, "status": "completed", "output": reply, "usage": usage},
    }


class ScriptedModel(ThreadingHTTPServer):
    """Answers agent turns from `script`; answers titles and compaction by itself."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.script: deque[ScriptedReply] = deque()
        self.requests: list[Json] = []
        self.bills: list[Json] = []  # the usage of each answer to `requests`
        self.side_requests: list[Json] = []
        self.remote_sessions: list[Json] = []  # the answer to every remote search
        self.title = "Scripted session"
        self.summary = "Earlier work, summarised."
        self.context_window = 2_000_000  # lower it before the agent starts, for auto-compaction

    def answer(self, request: Json, is_turn: bool) -> Reply:
        if is_turn:
            self.requests.append(request)
            reply = self.script.popleft() if self.script else [say("Done.")]
            return reply() if callable(reply) else reply
        self.side_requests.append(request)
        if any(tool.get("name") == "session_title" for tool in request.get("tools", [])):
            return [call("session_title", session_title=self.title)]
        if "<summary>" in json.dumps(request["input"][-1]):
            return [say(f"<summary>\n{self.summary.ljust(600, '.')}\n</summary>")]
        return [say(self.title)]

    def last_input(self) -> list[Json]:
        return self.requests[-1]["input"]

    def handle_error(self, request: Any, client_address: Any) -> None:
        """grok hangs up when a turn is cancelled, which is no error."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def log_message(self, *_: Any) -> None:
        pass

    def send_text(self, status: int, body: str, kind: str = "application/json") -> None:
        data = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_CONNECT(self) -> None:
        self.send_text(403, "{}")

    def do_GET(self) -> None:
        if "/sessions/search" in self.path:
            self.send_text(200, json.dumps({"sessions": self.server.remote_sessions}))
            return
        if not self.path.endswith("/models"):
            self.send_text(404, "{}")
            return
        model = {
            "id": MODEL,
            "object": "model",
            "created": 0,
            "owned_by": "rig",
            "apiBackend": "responses",
            "contextWindow": self.server.context_window,
        }
        self.send_text(200, json.dumps({"object": "list", "data": [model]}))

    def do_POST(self) -> None:
        self.respond(self.rfile.read(int(self.headers.get("Content-Length", 0))))

    def respond(self, body: bytes) -> None:
        if not self.path.endswith("/responses"):
            self.send_text(404, "{}")
            return
        is_turn = "x-grok-turn-idx" in self.headers
        reply = self.server.answer(json.loads(body), is_turn)
        events = list(_events(reply, len(body) // 4))
        if is_turn:
            self.server.bills.append(events[-1]["response"]["usage"])
        frames = (
            f"data: {json.dumps({**event, 'sequence_number': number})}\n\n"
            for number, event in enumerate(events)
        )
        self.send_text(200, "".join(frames) + "data: [DONE]\n\n", "text/event-stream")
