"""Writes a thread as Codex does: its rollout files, and its row of the database."""

import contextlib
import json
import sqlite3
import time

from bench.data import PROSE, text
from bench.foreign_data import TranscriptWriter, diff_lines

_MODEL = "gpt-5.5"
_USAGE = {
    "input_tokens": 43_000,
    "cached_input_tokens": 40_000,
    "output_tokens": 220,
    "reasoning_output_tokens": 60,
    "total_tokens": 43_220,
}
_THREADS = (
    "CREATE TABLE IF NOT EXISTS threads(id PRIMARY KEY, rollout_path, source, cwd, archived,"
    " created_at_ms, updated_at_ms, title, name, model, git_branch)"
)


class CodexWriter(TranscriptWriter):
    tool = "codex"

    def write(self, size):
        super().write(size)
        times = (self.start * 1000, int(time.time() * 1000))
        place = (self.id, self.file.name, "cli", str(self.cwd), 0)
        row = (*place, *times, f"firstmark{self.number}", self.title, _MODEL, "main")
        database = sqlite3.connect(self.home / ".codex/state_5.sqlite")
        with contextlib.closing(database), database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(_THREADS)
            database.execute(f"INSERT INTO threads VALUES ({','.join('?' for _ in row)})", row)

    def begin(self):
        self._ordinal = 0
        self._responses = 0
        self._turn_id = ""
        self._part = self.id
        self._begin_file(self.id)
        self._message("developer", "input_text", self.cut(PROSE, 4000))
        self._message("user", "input_text", "<environment_context>\n</environment_context>")

    def _begin_file(self, ending, **fields):
        day = self.now()[:10].replace("-", "/")
        moment = self.now()[:19].replace(":", "-")
        self.open(self.home / ".codex/sessions" / day / f"rollout-{moment}-{ending}.jsonl")
        self._line(
            "session_meta",
            id=self.id,
            timestamp=self.now(),
            cwd=str(self.cwd),
            cli_version="0.177.3",
            source="cli",
            base_instructions={"text": PROSE[:15_000]},
            history_mode="paginated",
            git={"branch": "main"},
            **fields,
        )

    def _line(self, kind, /, **payload):
        record = {"timestamp": self.now(), "ordinal": self._ordinal, "type": kind}
        self.append(record | {"payload": payload})
        self._ordinal += 1

    def _sent(self, kind, **fields):
        """Write something as the model sees it."""
        passed = {"internal_chat_message_metadata_passthrough": {"turn_id": self._turn_id}}
        self._line("response_item", type=kind, id=self.token(24), **fields, **passed)

    def _shown(self, kind, **fields):
        """Write something as the user sees it."""
        item = {"type": kind, "id": self.token(24), **fields}
        self._line(
            "event_msg", type="item_completed", thread_id=self.id, turn_id=self._turn_id, item=item
        )

    def _message(self, role, kind, words, **fields):
        self._sent("message", role=role, content=[{"type": kind, "text": words}], **fields)

    def _spend(self):
        self._responses += 1
        total = {name: tokens * self._responses for name, tokens in _USAGE.items()}
        self._line(
            "token_usage_record",
            thread_id=self.id,
            turn_id=self._turn_id,
            response_id=f"resp_{self.token(24)}",
            model=_MODEL,
            usage=_USAGE,
            thread_token_usage=total,
        )
        counts = {"total_token_usage": total, "last_token_usage": _USAGE}
        self._line("event_msg", type="token_count", info=counts | {"model_context_window": 258_400})

    def _commands(self, outputs):
        calls = {command: f"call_{self.token(24)}" for command in outputs}
        for command, call in calls.items():
            arguments = json.dumps({"cmd": command})
            self._sent("function_call", name="exec_command", arguments=arguments, call_id=call)
        for command, call in calls.items():
            self._shown(
                "CommandExecution",
                id=call,
                command=["/bin/bash", "-lc", command],
                cwd=self.cwd.as_uri(),
                parsed_cmd=[{"type": "unknown", "cmd": command}],
                source="unified_exec_startup",
                status="completed",
                aggregated_output=outputs[command],
                exit_code=0,
            )
            output = f"Process exited with code 0\nOutput:\n{outputs[command]}"
            self._sent("function_call_output", call_id=call, output=output)
        self._spend()

    def prompt(self, words):
        self._turn_id = self.random_id()
        self._line("event_msg", type="task_started", turn_id=self._turn_id)
        self._line("turn_context", turn_id=self._turn_id, cwd=str(self.cwd), model=_MODEL)
        self._message("user", "input_text", words)
        self._shown("UserMessage", content=[text(words)])

    def read(self, thought, files):
        self._shown("Reasoning", summary_text=[thought], raw_content=[])
        summary = [{"type": "summary_text", "text": thought}]
        self._sent("reasoning", summary=summary, encrypted_content=self.token(1200))
        self._commands({f"cat {name}": code for name, code in files.items()})

    def edit(self, path, old, new):
        call = f"call_{self.token(24)}"
        lines = "\n".join(diff_lines(old, new))
        patch = f"*** Begin Patch\n*** Update File: {path.name}\n@@\n{lines}\n*** End Patch"
        self._sent("custom_tool_call", call_id=call, name="apply_patch", input=patch)
        header = f"@@ -1,{len(old.splitlines())} +1,{len(new.splitlines())} @@"
        change = {"type": "update", "unified_diff": f"{header}\n{lines}\n", "move_path": None}
        self._shown("FileChange", id=call, changes={str(path): change}, status="completed")
        output = f"Exit code: 0\nWall time: 0.1 seconds\nOutput:\nM {path.name}\n"
        self._sent("custom_tool_call_output", call_id=call, output=output)
        self._spend()

    def run(self, command, output):
        self._commands({command: output})

    def reply(self, words):
        self._shown("AgentMessage", content=[{"type": "Text", "text": words}], phase="final_answer")
        self._message("assistant", "output_text", words, phase="final_answer")
        self._spend()
        self._line(
            "event_msg", type="task_complete", turn_id=self._turn_id, last_agent_message=words
        )

    def compact(self, summary):
        content = [{"type": "input_text", "text": summary}]
        kept = {"type": "message", "role": "user", "content": content}
        self._line("compacted", message=summary, replacement_history=[kept])
        self._shown("ContextCompaction")

    def place(self):
        return {
            "thread_id": self._part,
            "end_ordinal_exclusive": self._ordinal,
            "end_byte_offset": self.file.tell(),
        }

    def rewind(self, place):
        self._part = self.random_id()
        self._ordinal = place["end_ordinal_exclusive"]
        self._begin_file(f"{self.id}_{self._part}", history_base=place)
