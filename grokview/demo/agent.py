"""A pretend agent: it records what it is told to, and really edits the workspace."""

import time
from pathlib import Path

from grokview.store import Call, Recording, Store

_SYSTEM_PROMPT = (
    "You are a coding agent in the user's terminal.\n\nRead before you edit, make the smallest "
    "change that solves the problem, and run the project's tests before you say that it is done."
)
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
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._root = Path(recording.session.cwd)
        self._context_tokens = _TOKENS_AT_START

    @classmethod
    def begin(cls, store: Store, cwd: Path, title: str, clock: Clock | None) -> "Agent":
        recording = store.record(
            cwd, title=title, system_prompt=_SYSTEM_PROMPT, clock=clock or time.time
        )
        agent = cls(recording)
        instructions = cwd / "AGENTS.md"
        if instructions.exists():
            recording.inject(instructions.read_text(), "project_instructions")
        return agent

    def ask(self, text: str, reason: str | None = None) -> None:
        self.recording.prompt(text, reason=reason)

    def _call(self, tool: str, thought: str, **arguments: object) -> Call:
        call = Call.of(tool, **arguments)
        self._context_tokens += _TOKENS_PER_CALL
        self.recording.respond(thought=thought, calls=[call])
        return call

    def read(self, path: str, thought: str = "") -> None:
        call = self._call("read_file", thought, target_file=path)
        self.recording.tool_result(call, self._text(path))

    def _text(self, path: str) -> str:
        file = self._root / path
        return file.read_text() if file.exists() else ""

    def edit(self, path: str, old: str, new: str, thought: str = "") -> None:
        call = self._call("search_replace", thought, file_path=path, old_string=old, new_string=new)
        self._write(call, path, self._text(path).replace(old, new, 1))

    def create(self, path: str, content: str, thought: str = "") -> None:
        call = self._call("write", thought, file_path=path, content=content)
        self._write(call, path, content)

    def _write(self, call: Call, path: str, content: str) -> None:
        with self.recording.editing(call, path):
            (self._root / path).write_text(content)
        self.recording.tool_result(call, f"Wrote {path}.")

    def run(self, command: str, output: str | None, exit_code: int = 0, thought: str = "") -> None:
        """Record a command without running it. With no output, it is left waiting."""
        call = self._call("run_terminal_command", thought, command=command)
        if output is not None:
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
        self.recording.end_turn(stop_reason, input_tokens=read, output_tokens=written, cost=cost)
