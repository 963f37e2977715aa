"""The released grok, tied to the scripted model: as an agent, and as a command."""

from __future__ import annotations

import itertools
import json
import os
import queue
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tests.rig.isolated import require_isolation
from tests.rig.model import Json, Reply, ScriptedModel

ENDPOINT_VARIABLES = (
    "GROK_CLI_CHAT_PROXY_BASE_URL",
    "GROK_XAI_API_BASE_URL",
    "GROK_MODELS_BASE_URL",
    "GROK_FEEDBACK_BASE_URL",
    "GROK_TRACE_UPLOAD_URL",
    "GROK_MANAGED_CONFIG_URL",
    "GROK_CODE_WEB_URL",
    "GROK_CODE_BACKEND_URL",
    "GROK_CONVERSATIONS_BASE_URL",
)
PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy")
QUIET = {
    "GROK_TELEMETRY_ENABLED": "false",
    "GROK_TELEMETRY_TRACE_UPLOAD": "false",
    "GROK_FEEDBACK_ENABLED": "false",
    "GROK_TRACE_UPLOAD": "false",
    "DISABLE_TELEMETRY": "1",
    "GROK_INSTRUMENTATION": "disabled",
    "OTEL_SDK_DISABLED": "true",
    "GROK_TURN_SUMMARY": "0",
    "GROK_DISABLE_AUTOUPDATER": "1",
    "GROK_PROMPT_SUGGESTIONS": "false",
    "GROK_CHANGELOG_OFFLINE": "1",
    "GROK_FOLDER_TRUST": "0",
    "NO_PROXY": "127.0.0.1,localhost",
}


class AgentError(RuntimeError):
    """grok answered a request with a JSON-RPC error."""


class Agent:
    """One `grok agent stdio` process, spoken to over the Agent Client Protocol."""

    def __init__(self, rig: Rig, asks: bool = False) -> None:
        """With `asks`, it waits for `allow` before a call that needs permission."""
        approval = [] if asks else ["--always-approve"]
        self.model = rig.model
        self.notifications: list[Json] = []
        self._ids = itertools.count(1)
        self._replies: dict[int, queue.Queue[Json]] = {}
        self.process = subprocess.Popen(
            [rig.binary, "agent", *approval, "--no-leader", "stdio"],
            env=rig.env,
            cwd=rig.home,
            text=True,
            encoding="utf-8",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        threading.Thread(target=self._read, daemon=True).start()
        self.request("initialize", protocolVersion=1, clientCapabilities={})
        self.request("authenticate", methodId="xai.api_key")

    def __enter__(self) -> Agent:
        return self

    def __exit__(self, *_: object) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.close()
            self.process.wait(15)
        except (BrokenPipeError, subprocess.TimeoutExpired):
            self.process.kill()
            self.process.wait()

    def _read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            message = json.loads(line)
            if "method" in message:
                self.notifications.append(message)
            elif message.get("id") in self._replies:
                self._replies[message["id"]].put(message)

    def notify(self, method: str, _id: int | None = None, **params: Any) -> None:
        assert self.process.stdin
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        self.process.stdin.write(json.dumps(message | ({"id": _id} if _id else {})) + "\n")
        self.process.stdin.flush()

    def allow(self, question: Json) -> None:
        """Answer a request for permission, which is among the notifications."""
        assert self.process.stdin
        option = next(o for o in question["params"]["options"] if o["kind"] == "allow_once")
        result = {"outcome": {"outcome": "selected", "optionId": option["optionId"]}}
        answer = {"jsonrpc": "2.0", "id": question["id"], "result": result}
        self.process.stdin.write(json.dumps(answer) + "\n")
        self.process.stdin.flush()

    def begin(self, method: str, **params: Any) -> Callable[[], Any]:
        """Send a request; the function returned waits for its result."""
        number = next(self._ids)
        self._replies[number] = queue.Queue()
        self.notify(method, number, **params)

        def result() -> Any:
            reply = self._replies[number].get(timeout=120)
            if "error" in reply:
                raise AgentError(reply["error"])
            return reply["result"]

        return result

    def request(self, method: str, **params: Any) -> Any:
        return self.begin(method, **params)()

    def new_session(self, cwd: Path) -> str:
        return self.request("session/new", cwd=str(cwd), mcpServers=[])["sessionId"]

    def load(self, session: str, cwd: Path) -> Json:
        return self.request("session/load", sessionId=session, cwd=str(cwd), mcpServers=[])

    def begin_prompt(
        self, session: str, prompt: str | list[Json], *replies: Reply
    ) -> Callable[[], Any]:
        self.model.script.extend(replies)
        blocks = [{"type": "text", "text": prompt}] if isinstance(prompt, str) else prompt
        return self.begin("session/prompt", sessionId=session, prompt=blocks)

    def prompt(self, session: str, prompt: str | list[Json], *replies: Reply) -> Json:
        return self.begin_prompt(session, prompt, *replies)()

    def compact(self, session: str) -> Json:
        return self.request("_x.ai/compact_conversation", sessionId=session)

    def rewind_points(self, session: str) -> list[Json]:
        return self.request("_x.ai/rewind/points", sessionId=session)["rewind_points"]

    def rewind(self, session: str, before: int, mode: str = "all", force: bool = False) -> Json:
        return self.request(
            "_x.ai/rewind/execute",
            sessionId=session,
            targetPromptIndex=before,
            mode=mode,
            force=force,
        )

    def fork(self, session: str, cwd: Path, through: int | None = None) -> str:
        return self.request(
            "_x.ai/session/fork",
            sourceSessionId=session,
            sourceCwd=str(cwd),
            newCwd=str(cwd),
            targetPromptIndex=through,
        )["newSessionId"]


class Rig:
    """A scripted model and the environment that ties grok to it; `home` stands for $HOME."""

    def __init__(self, home: Path, binary: str | None = None) -> None:
        require_isolation()
        self.home = home
        self.grok_home = home / ".grok"
        self.grok_home.mkdir(parents=True, exist_ok=True)
        self.binary = binary or os.environ["GROK_BIN"]
        self.model = ScriptedModel()
        self.env = {
            "HOME": str(home),
            "GROK_HOME": str(self.grok_home),
            "SHELL": "/bin/bash",
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "XAI_API_KEY": "scripted",
            **QUIET,
            **dict.fromkeys(ENDPOINT_VARIABLES, f"{self.model.url}/v1"),
            **dict.fromkeys(PROXY_VARIABLES, self.model.url),
        }

    def __enter__(self) -> Rig:
        threading.Thread(target=self.model.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.model.shutdown()
        self.model.server_close()

    def agent(self) -> Agent:
        return Agent(self)

    def run(self, *arguments: str, cwd: Path) -> subprocess.CompletedProcess[str]:
        """Run a grok subcommand, such as `sessions list` or `export ID`."""
        return subprocess.run(
            [self.binary, *arguments],
            env=self.env,
            cwd=cwd,
            text=True,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=120,
        )

    def session_dir(self, session: str) -> Path:
        return next(self.grok_home.glob(f"sessions/*/{session}"))
