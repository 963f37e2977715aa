"""What the first lines of a transcript tell: where it ran, and what was asked first."""

import re
from typing import NamedTuple

from grokview.store.disk.values import Json, as_str
from grokview.store.model.clock import parse_time
from grokview.store.model.session import one_line
from grokview.store.sources.claude.records import is_response
from grokview.store.sources.claude.speech import Speech, speech_of
from grokview.store.sources.foreign.skimming import first_records

_PATIENCE = 200  # records, after which a slash command will do for a title
# A tag named as Claude Code names them and HTML does not, or one that encloses the whole text.
_MARKUP = re.compile(r"(?s)<[a-z]+[-_]|<([a-z]+)[ >].*</\1>\Z")


class Opening(NamedTuple):
    cwd: str
    created_at: float
    session_id: str  # in a subagent's file, that of the session which started it
    is_sidechain: bool
    is_headless: bool
    prompt: str
    is_used: bool  # whether anything was asked of the model


def read_opening(path: str) -> Opening:
    first: Json = {}
    asked = _Asked()
    for number, record in enumerate(first_records(path)):
        if not first and as_str(record.get("cwd")):
            first = record
        if is_response(record):
            asked.is_used = True
        elif speech := speech_of(record):
            asked.take(speech, has_origin="origin" in record)
        if first and asked.is_used and (asked.prompt or number > _PATIENCE):
            break
    prompt = one_line(asked.prompt or next(iter(asked.last_resorts), ""))
    return Opening(
        cwd=as_str(first.get("cwd")),
        created_at=parse_time(first.get("timestamp")) or 0.0,
        session_id=as_str(first.get("sessionId")),
        is_sidechain=first.get("isSidechain") is True,
        is_headless=first.get("entrypoint") == "sdk-cli",
        prompt=prompt,
        is_used=asked.is_used or bool(prompt),
    )


class _Asked:
    def __init__(self) -> None:
        self.prompt = ""
        self.last_resorts: list[str] = []  # such as slash commands, but for local ones
        self.is_used = False
        self._is_after_command = False

    def take(self, speech: Speech, has_origin: bool) -> None:
        if speech.kind == "typed" and not has_origin and _MARKUP.match(speech.text):
            self.last_resorts.append(speech.text)  # it may be injected, in a form unknown to us
        elif speech.kind in ("typed", "shell"):
            self.is_used = True
            text = f"! {speech.text}" if speech.kind == "shell" else speech.text
            self.prompt = self.prompt or text
        elif speech.kind == "command_output" and self._is_after_command:
            self.last_resorts.pop()
        self._is_after_command = speech.kind == "command" and not speech.text.startswith("/clear")
        if self._is_after_command:
            self.last_resorts.append(speech.text)
