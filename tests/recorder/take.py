"""One session being recorded: what a script can do to it, and what the model was sent."""

import contextlib
import json
import time
from collections import deque
from typing import NamedTuple

from tests.interop.steps import wait_until
from tests.rig.grok import AgentError
from tests.rig.model import Handler, say

_SUBAGENT_SECONDS = 1  # so that a subagent in the background outlasts the turn that started it


class Refusal(NamedTuple):
    """In a script, an HTTP error in place of a reply."""

    status: int
    message: str


class Take:
    def __init__(self, rig, workspace):
        self.rig = rig
        self.workspace = workspace
        self.agent = None
        self.session_id = None
        self.first_requests = {}  # the input of each turn's first request, by prompt number
        self.subagent_replies = deque()
        self.put(workspace / "cart.py", "def total(items):\n    return sum(items)\n")
        rig.model.RequestHandlerClass = _Router
        rig.model.take = self

    def put(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    @contextlib.contextmanager
    def running(self):
        """Run grok on the session, which is new the first time."""
        with self.rig.agent() as self.agent:
            if self.session_id:
                self.agent.load(self.session_id, self.workspace)
            else:
                self.session_id = self.agent.new_session(self.workspace)
            yield

    @property
    def directory(self):
        return self.rig.session_dir(self.session_id)

    def request(self, method, **params):
        return self.agent.request(method, sessionId=self.session_id, **params)

    def prompt(self, prompt, *replies, answer=None):
        """Play a turn. `answer` is the user's, to the one thing that grok asks during it."""
        self.agent.notifications.clear()
        finish = self.agent.begin_prompt(self.session_id, prompt, *replies)
        if answer:
            self._answer(answer)
        finish()
        assert not self.rig.model.script, f"grok did not ask for every reply to {prompt}"

    def failing_prompt(self, prompt, *replies):
        with contextlib.suppress(AgentError):
            self.prompt(prompt, *replies)
            raise AssertionError(f"grok did not fail at {prompt}")

    def wake_up(self, *replies):
        """Play the turn that grok begins by itself when work in the background ends."""
        ended = self._count_ended_turns()
        self.rig.model.script.extend(replies)
        wait_until(lambda: not self.rig.model.script and self._count_ended_turns() > ended)
        wait_until(lambda: self._count_events("turn_started") == self._count_ended_turns())

    def _count_ended_turns(self):
        return self._count_events("turn_ended")

    def _count_events(self, kind):
        return (self.directory / "events.jsonl").read_text().count(f'"{kind}"')

    def _answer(self, answer):
        def questions():
            return [message for message in self.agent.notifications if "id" in message]

        wait_until(questions)
        reply = {"jsonrpc": "2.0", "id": questions()[0]["id"], "result": answer}
        print(json.dumps(reply), file=self.agent.process.stdin, flush=True)


class _Router(Handler):
    """Notes the session's own requests, and keeps its subagents away from its script."""

    def respond(self, body):
        take = self.server.take
        script = self.server.script
        turn = self.headers["x-grok-turn-idx"]
        if turn is None:
            super().respond(body)
            return
        if self.headers["x-grok-session-id"] != take.session_id:
            time.sleep(_SUBAGENT_SECONDS)
            reply = take.subagent_replies.popleft() if take.subagent_replies else [say("Done.")]
            script.appendleft(reply(body.decode()) if callable(reply) else reply)
            super().respond(body)
            return
        take.first_requests.setdefault(int(turn) - 1, json.loads(body)["input"])
        if script and isinstance(script[0], Refusal):
            refusal = script.popleft()
            self.send_text(refusal.status, json.dumps({"error": {"message": refusal.message}}))
        else:
            super().respond(body)
