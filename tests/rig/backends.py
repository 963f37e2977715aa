"""The scripted model behind grok's other API backends, and behind its client-side web search."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Literal

from tests.rig.grok import Rig
from tests.rig.model import Handler, Json, Reply, say

Backend = Literal["responses", "chat_completions", "messages"]

BACKENDS: tuple[Backend, ...] = ("responses", "chat_completions", "messages")
SEARCH_ANSWER = "Capybaras are semiaquatic."
_OUTPUT_TOKENS = 9


def use_backend(rig: Rig, backend: Backend) -> None:
    """Make grok's default model a custom one. `last_input` is then in that backend's own shape."""
    rig.model.RequestHandlerClass = _EveryBackend
    settings = (
        '[models]\ndefault = "mine"\n'
        '[model.mine]\nmodel = "m"\napi_key = "scripted"\n'
        f'base_url = "{rig.model.url}/v1"\napi_backend = "{backend}"\n'
    )
    with open(rig.grok_home / "config.toml", "a") as config:
        config.write(settings)


def answer_web_searches(rig: Rig) -> None:
    """Give `SEARCH_ANSWER` to each call of the `web_search` tool."""
    rig.model.RequestHandlerClass = _EveryBackend


class _EveryBackend(Handler):
    def respond(self, body: bytes) -> None:
        request = json.loads(body or b"{}")
        input_tokens = len(body) // 4
        if self.path.endswith("/chat/completions"):
            chunks = _completion_chunks(self._reply_to(request), input_tokens)
            frames = [f"data: {json.dumps(chunk)}\n\n" for chunk in chunks]
            self.send_text(200, "".join(frames) + "data: [DONE]\n\n", "text/event-stream")
        elif self.path.endswith("/messages"):
            events = _message_events(self._reply_to(request), input_tokens)
            frames = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
            self.send_text(200, "".join(frames), "text/event-stream")
        elif self.path.endswith("/responses") and not request.get("stream"):
            response = {"id": "r", "object": "response", "created_at": 0, "model": "m"}
            found = {**response, "status": "completed", "output": [say(SEARCH_ANSWER)]}
            self.send_text(200, json.dumps(found))
        else:
            super().respond(body)

    def _reply_to(self, request: Json) -> Reply:
        is_turn = "x-grok-turn-idx" in self.headers
        return self.server.answer({"input": request["messages"]}, is_turn)


def _has_calls(reply: Reply) -> bool:
    return any(item["type"] == "function_call" for item in reply)


def _completion_chunks(reply: Reply, input_tokens: int) -> Iterator[Json]:
    calls_sent = 0
    for item in reply:
        if item["type"] == "message":
            yield _chunk({"role": "assistant", "content": item["content"][0]["text"]})
        elif item["type"] == "reasoning":
            yield _chunk({"role": "assistant", "reasoning_content": item["summary"][0]["text"]})
        else:
            function = {"name": item["name"], "arguments": item["arguments"]}
            call = {"id": item["call_id"], "type": "function", "function": function}
            yield _chunk({"tool_calls": [{"index": calls_sent, **call}]})
            calls_sent += 1
    usage = {
        "prompt_tokens": input_tokens,
        "completion_tokens": _OUTPUT_TOKENS,
        "total_tokens": input_tokens + _OUTPUT_TOKENS,
    }
    yield {**_chunk({}, "tool_calls" if _has_calls(reply) else "stop"), "usage": usage}


def _chunk(delta: Json, finish_reason: str | None = None) -> Json:
    return {
        "id": "c",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "m",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
    }


def _message_events(reply: Reply, input_tokens: int) -> Iterator[Json]:
    message = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "content": [],
        "model": "m",
        "stop_reason": None,
        "usage": {"input_tokens": input_tokens, "output_tokens": 1},
    }
    yield {"type": "message_start", "message": message}
    for index, item in enumerate(reply):
        block, deltas = _block_and_deltas(item)
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": "tool_use" if _has_calls(reply) else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": _OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _block_and_deltas(item: Json) -> tuple[Json, list[Json]]:
    """Return an item as an empty content block, and the deltas that fill it."""
    if item["type"] == "message":
        text = {"type": "text_delta", "text": item["content"][0]["text"]}
        return {"type": "text", "text": ""}, [text]
    if item["type"] == "reasoning":
        thinking = {"type": "thinking_delta", "thinking": item["summary"][0]["text"]}
        signature = {"type": "signature_delta", "signature": item["encrypted_content"][:20]}
        return {"type": "thinking", "thinking": "", "signature": ""}, [thinking, signature]
    block = {"type": "tool_use", "id": item["call_id"], "name": item["name"], "input": {}}
    return block, [{"type": "input_json_delta", "partial_json": item["arguments"]}]
