"""A pretend agent: it records what it is told to, and really edits the workspace."""

import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path

from grokview.demo.clock import Clock
from grokview.demo.meter import HIDDEN_THOUGHT_TOKENS, Bill, Meter, tokens_in
from grokview.store import Call, Recording, Session, Store

_SYSTEM_PROMPT = (
    "You are a coding agent in the user's terminal.\n\nRead before you edit, make the smallest "
    "change that solves the problem, and run the project's tests before you say that it is done."
)
_SHELL = "run_terminal_command"
# Stand-ins, which together are about as long as grok's own definitions.
_TOOLS = [
    {"name": name, "description": f"What {name} does, and when to call it.".ljust(9000, ".")}
    for name in (_SHELL, "read_file", "grep", "search_replace", "write")
]
_TOOL_TOKENS = tokens_in(json.dumps(_TOOLS))
_SECONDS_TO_FIRST_TOKEN = 1.4
_TOKENS_PER_SECOND = 70
_SECONDS_TO_READ_A_REPLY = 25
_CHARACTERS_TYPED_A_SECOND = 3


class Agent:
    def __init__(
        self, store: Store, recording: Recording, clock: Callable[[], float], has_checkpoints: bool
    ) -> None:
        self.recording = recording
        self.root = Path(recording.session.cwd)
        self._store = store
        self._clock = clock
        self._has_checkpoints = has_checkpoints
        self._meter = Meter(recording.session.model)
        self._spent = Bill()  # in the turns that it has finished
        self._meter.start_from(self._measured_context())
        recording.offer_tools(_TOOLS)

    @classmethod
    def begin(
        cls,
        store: Store,
        cwd: Path,
        title: str,
        clock: Callable[[], float],
        has_checkpoints: bool = False,
        model: str = "grok-4.5",
        branch: str = "main",
    ) -> "Agent":
        recording = store.record(
            cwd, title=title, model=model, system_prompt=_SYSTEM_PROMPT, clock=clock
        )
        agent = cls(store, recording, clock, has_checkpoints)
        if (cwd / ".git").exists():
            recording.set_summary(head_branch=branch)
        instructions = cwd / "AGENTS.md"
        if instructions.exists():
            agent.inject(instructions.read_text(), "project_instructions")
        return agent

    @classmethod
    def resume(
        cls, store: Store, session: Session, clock: Clock, has_checkpoints: bool = False
    ) -> "Agent":
        return cls(store, store.continue_recording(session, clock=clock), clock, has_checkpoints)

    def wait(self, seconds: float) -> None:
        """Let time pass in a session of the past. A live one waits by itself."""
        if isinstance(self._clock, Clock):
            self._clock.wait(seconds)

    def ask(self, text: str, reason: str | None = None) -> None:
        if reason is None:
            self.wait(_SECONDS_TO_READ_A_REPLY + len(text) / _CHARACTERS_TYPED_A_SECOND)
        self.recording.prompt(text, reason=reason)
        self._meter.add_to_context(text)
        self._checkpoint("user_prompt_submit", promptId=self.recording.prompt_id)

    def inject(self, text: str, reason: str = "system_reminder") -> None:
        self.recording.inject(text, reason)
        self._meter.add_to_context(text)

    def stream(self, text: str) -> None:
        self.recording.stream(text)
        self._meter.add_output(text)

    def say(self, text: str = "", thought: str = "", call: Call | None = None) -> None:
        """Record one response of the model, with the time and the tokens that it takes."""
        output = thought + text + (call.arguments if call else "")
        tokens = HIDDEN_THOUGHT_TOKENS + tokens_in(output)
        self.wait(_SECONDS_TO_FIRST_TOKEN + tokens / _TOKENS_PER_SECOND)
        self._meter.add_output(output)
        self._meter.bill_request(self._clock())
        self.recording.respond(text, thought=thought, calls=[call] if call else [])

    def _checkpoint(self, event: str, **fields: object) -> None:
        """Do what the hook does when grok tells it of an event."""
        if self._has_checkpoints:
            session_id = self.recording.session.id
            payload = {"hookEventName": event, "sessionId": session_id, **fields}
            self._store.take_checkpoint({**payload, "workspaceRoot": str(self.root)}, self._clock)

    def _call(self, tool: str, thought: str, **arguments: object) -> Call:
        call = Call.of(tool, **arguments)
        self.say(thought=thought, call=call)
        return call

    def _result(self, call: Call, text: str, exit_code: int | None = None) -> None:
        self.recording.tool_result(call, text, exit_code=exit_code)
        self._meter.add_to_context(text)

    def read(self, path: str, thought: str = "") -> None:
        call = self._call("read_file", thought, target_file=path)
        self._result(call, self._text(path))

    def search(self, words: str, thought: str = "") -> None:
        call = self._call("grep", thought, pattern=words)
        matches = []
        for file in sorted(self.root.glob("*/*.py")):
            for number, line in enumerate(file.read_text().splitlines(), 1):
                if words in line:
                    matches.append(f"{file.relative_to(self.root)}:{number}:{line}")
        self._result(call, "\n".join(matches) or "No matches found")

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
        self._result(call, f"Wrote {path}.")

    def run(
        self,
        command: str,
        output: str | None,
        exit_code: int = 0,
        thought: str = "",
        seconds: float = 1,
    ) -> None:
        """Record a command without running it. With no output, it is left waiting."""
        if output is None:
            self._call(_SHELL, thought, command=command)
            self.wait(seconds)
            return
        with self.running(command, output, exit_code, thought):
            self.wait(seconds)

    @contextlib.contextmanager
    def running(
        self, command: str, output: str = "", exit_code: int = 0, thought: str = ""
    ) -> Iterator[None]:
        """Record a command. The block does to the files what the command would."""
        call = self._call(_SHELL, thought, command=command)
        self._checkpoint("pre_tool_use", toolName=_SHELL, toolUseId=call.id)
        yield
        self._checkpoint("post_tool_use", toolName=_SHELL, toolUseId=call.id)
        self._result(call, output, exit_code)

    @contextlib.contextmanager
    def asking_to_run(self, command: str, thought: str = "") -> Iterator[None]:
        """Record a command that waits for the user's permission during the block."""
        with self.recording.asking_permission(self._call(_SHELL, thought, command=command)):
            yield

    def plan(self, **todos: list[str]) -> None:
        """Record a todo list. Each keyword is a status."""
        entries = [
            {"content": text, "priority": "medium", "status": status}
            for status, texts in todos.items()
            for text in texts
        ]
        self.recording.log({"sessionUpdate": "plan", "entries": entries})

    async def compact(self, summary: str) -> None:
        self.recording.compact(summary)
        await self.recount()

    async def recount(self) -> None:
        """Measure the context again, once a compaction or pruning has made it smaller."""
        await self.recording.flush()
        tokens = self._measured_context()
        self.recording.chat.report_tokens(tokens)
        self._meter.start_from(tokens)

    def _measured_context(self) -> int:
        return self._store.conversation(self.recording.session).model_view().tokens + _TOOL_TOKENS

    async def take_over_from(self, child: "Agent", title: str, verdict: str) -> None:
        """End a subagent. As in grok, what it spent is part of this turn's usage."""
        await child.recording.close()
        self.recording.link_subagent(child.recording.session, title, verdict)
        self._meter.bill.add(child._spent)

    def finish(self, reply: str = "", stop_reason: str = "end_turn") -> None:
        if stop_reason == "end_turn":
            self.say(reply)
        self._checkpoint("stop", promptId=self.recording.prompt_id)
        bill = self._meter.close_bill()
        self._spent.add(bill)
        self.recording.end_turn(
            stop_reason,
            input_tokens=bill.input_tokens,
            output_tokens=bill.output_tokens,
            cached_tokens=bill.cached_tokens,
            cost=bill.cost,
        )
