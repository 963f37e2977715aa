"""A pretend agent: it records what it is told to, and really edits the workspace."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from grokview.store import Call, Recording, Session, Store

_SYSTEM_PROMPT = (
    "You are a coding agent in the user's terminal.\n\nRead before you edit, make the smallest "
    "change that solves the problem, and run the project's tests before you say that it is done."
)
_SHELL = "run_terminal_command"
_SECONDS_PER_READING = 0.9
# Invented figures, so that the demo has sizes and costs to show.
_TOKENS_AT_START = 9_000
_TOKENS_AFTER_COMPACTION = 4_000
_TOKENS_PER_CALL = 1_300
_TOKENS_OF_THOUGHT = 200
_REQUESTS_PER_TURN = 3
_DOLLARS_PER_TOKEN = 2e-6
_OUTPUT_PRICE_FACTOR = 5


class Clock:
    """Starts in the past, and advances whenever it is read."""

    def __init__(self, minutes_ago: float) -> None:
        self._now = time.time() - 60 * minutes_ago

    def __call__(self) -> float:
        self._now += _SECONDS_PER_READING
        return self._now


class Agent:
    def __init__(
        self, store: Store, recording: Recording, clock: Callable[[], float], has_checkpoints: bool
    ) -> None:
        self.recording = recording
        self.root = Path(recording.session.cwd)
        self._store = store
        self._clock = clock
        self._has_checkpoints = has_checkpoints
        self._context_tokens = _TOKENS_AT_START

    @classmethod
    def begin(
        cls,
        store: Store,
        cwd: Path,
        title: str,
        clock: Callable[[], float],
        has_checkpoints: bool = False,
    ) -> "Agent":
        recording = store.record(cwd, title=title, system_prompt=_SYSTEM_PROMPT, clock=clock)
        agent = cls(store, recording, clock, has_checkpoints)
        instructions = cwd / "AGENTS.md"
        if instructions.exists():
            recording.inject(instructions.read_text(), "project_instructions")
        return agent

    @classmethod
    def resume(
        cls, store: Store, session: Session, clock: Clock, has_checkpoints: bool = False
    ) -> "Agent":
        return cls(store, store.continue_recording(session, clock=clock), clock, has_checkpoints)

    def ask(self, text: str, reason: str | None = None) -> None:
        self.recording.prompt(text, reason=reason)
        self._checkpoint("user_prompt_submit", promptId=self.recording.prompt_id)

    def _checkpoint(self, event: str, **fields: object) -> None:
        """Do what the hook does when grok tells it of an event."""
        if self._has_checkpoints:
            session_id = self.recording.session.id
            payload = {"hookEventName": event, "sessionId": session_id, **fields}
            self._store.take_checkpoint({**payload, "workspaceRoot": str(self.root)}, self._clock)

    def _call(self, tool: str, thought: str, **arguments: object) -> Call:
        call = Call.of(tool, **arguments)
        self._context_tokens += _TOKENS_PER_CALL
        self.recording.respond(thought=thought, calls=[call])
        return call

    def read(self, path: str, thought: str = "") -> None:
        call = self._call("read_file", thought, target_file=path)
        self.recording.tool_result(call, self._text(path))

    def _text(self, path: str) -> str:
        file = self.root / path
        return file.read_text() if file.exists() else ""

    def edit(self, path: str, old: str, new: str, thought: str = "") -> None:
        call = self._call("search_replace", thought, file_path=path, old_string=old, new_string=new)
        self._write(call, path, self._text(path).replace(old, new, 1))

    def create(self, path: str, content: str, thought: str = "") -> None:
        call = self._call("write", thought, file_path=path, content=content)
        self._write(call, path, content)

    def _write(self, call: Call, path: str, content: str) -> None:
        with self.recording.editing(call, path):
            (self.root / path).write_text(content)
        self.recording.tool_result(call, f"Wrote {path}.")

    def run(self, command: str, output: str | None, exit_code: int = 0, thought: str = "") -> None:
        """Record a command without running it. With no output, it is left waiting."""
        if output is None:
            self._call(_SHELL, thought, command=command)
            return
        with self.running(command, output, exit_code, thought):
            pass

    @contextlib.contextmanager
    def running(
        self, command: str, output: str = "", exit_code: int = 0, thought: str = ""
    ) -> Iterator[None]:
        """Record a command. The block does to the files what the command would."""
        call = self._call(_SHELL, thought, command=command)
        self._checkpoint("pre_tool_use", toolName=_SHELL, toolUseId=call.id)
        yield
        self._checkpoint("post_tool_use", toolName=_SHELL, toolUseId=call.id)
        self.recording.tool_result(call, output, exit_code=exit_code)

    def plan(self, **todos: list[str]) -> None:
        """Record a todo list. Each keyword is a status."""
        entries = [
            {"content": text, "priority": "medium", "status": status}
            for status, texts in todos.items()
            for text in texts
        ]
        self.recording.log({"sessionUpdate": "plan", "entries": entries})

    def compact(self, summary: str) -> None:
        self.recording.compact(summary)
        self._context_tokens = _TOKENS_AFTER_COMPACTION

    def finish(self, reply: str = "", stop_reason: str = "end_turn") -> None:
        self.recording.respond(reply)
        read = _REQUESTS_PER_TURN * self._context_tokens
        written = _TOKENS_OF_THOUGHT + len(reply)
        cost = (read + _OUTPUT_PRICE_FACTOR * written) * _DOLLARS_PER_TOKEN
        self._checkpoint("stop", promptId=self.recording.prompt_id)
        self.recording.end_turn(stop_reason, input_tokens=read, output_tokens=written, cost=cost)
