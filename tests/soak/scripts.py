"""Makes the model answer each prompt from a script of its own."""

import json
import re
import threading
import traceback
from collections.abc import Iterator

from tests.rig.model import Json, Reply, ScriptedModel, say
from tests.soak.findings import Kind, Report
from tests.soak.truth import Pen

# A generator of replies. It resumes at grok's next request, so after its tool calls have run.
Script = Iterator[Reply]

_TAG = re.compile(r"TAG\d+")


class Scripts:
    """Takes over a model's turns. The last tag in a request's user messages picks the script."""

    def __init__(self, model: ScriptedModel, pen: Pen, report: Report) -> None:
        self._pen = pen
        self._report = report
        self._by_tag: dict[str, Script] = {}
        self._thread = threading.local()
        self._plain_answer = model.answer
        model.answer = self._answer
        model.handle_error = _ignore_hang_up

    def new_tag(self) -> str:
        return f"TAG{self._pen.number()}"

    def add(self, tag: str, script: Script) -> None:
        self._by_tag[tag] = script

    @property
    def model_input(self) -> list[Json]:
        """The input of the request that the calling script is answering."""
        return self._thread.model_input

    def _answer(self, request: Json, is_turn: bool) -> Reply:
        if not is_turn:
            return self._plain_answer(request, is_turn)
        self._thread.model_input = request["input"]
        return self._next_reply() or [say("Done.")]

    def _next_reply(self) -> Reply | None:
        prompts = [item["content"] for item in self.model_input if item.get("role") == "user"]
        tags = _TAG.findall(json.dumps(prompts))
        if not tags or tags[-1] not in self._by_tag:
            return None
        try:
            return next(self._by_tag[tags[-1]], None)
        except Exception:  # in the server's thread, where nothing else would report it
            self._report.find(Kind.STOPPED, errors=traceback.format_exc())
            return None


def _ignore_hang_up(*_: object) -> None:
    """A grok that is cancelled or killed does not wait for its answer."""
