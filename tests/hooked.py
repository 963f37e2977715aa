"""A recorded session whose commands really run, with the marks that our hook would make."""

import contextlib
import subprocess

from grokview.store import Call
from grokview.store.checkpoints.taking import take_checkpoint
from tests.support import tick


class Hooked:
    def __init__(self, store, workspace):
        self.store = store
        self.workspace = workspace
        self.recording = store.record(workspace, title="Hooked")
        self.id = self.recording.session.id

    def mark(self, event, **fields):
        payload = {"hookEventName": event, "sessionId": self.id, "cwd": str(self.workspace)}
        assert take_checkpoint(str(self.store.home), payload | fields)

    def run(self, command):
        """Run a command with no record of it, as the user would."""
        tick()
        subprocess.run(command, shell=True, cwd=self.workspace, check=True)

    @contextlib.contextmanager
    def turn(self):
        self.recording.prompt("Work")
        prompt_id = self.recording.prompt_id
        self.mark("user_prompt_submit", promptId=prompt_id)
        yield
        self.mark("stop", promptId=prompt_id)
        self.recording.end_turn()

    @contextlib.contextmanager
    def calling(self, call, **after):
        self.recording.respond(calls=[call])
        self.mark("pre_tool_use", toolUseId=call.id)
        yield
        self.mark("post_tool_use", toolUseId=call.id, **after)
        self.recording.tool_result(call, "", exit_code=0)

    def shell(self, command):
        with self.calling(Call.of("run_terminal_command", command=command)):
            self.run(command)

    async def play(self, *commands):
        """Record one turn for each command, and return the closed session."""
        for command in commands:
            with self.turn():
                self.shell(command)
        return await self.close()

    async def close(self):
        await self.recording.close()
        return self.store.find(self.id)
