"""Runs programs in tmux, and watches their screens through its control mode."""

import contextlib
import os
import select
import shlex
import subprocess
import time

import psutil

_PATIENCE = 60


class Terminal:
    def __init__(self, columns=120, rows=40):
        server = ["tmux", "-u", "-f", "/dev/null", "-L", f"grokview-bench-{os.getpid()}"]
        self._client = subprocess.Popen(
            [*server, "-C", "new-session", "cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._unread = b""
        self._has_output = self._has_window = False
        self._reply()
        self._command(f"refresh-client -C {columns},{rows}")
        self._command("set -g remain-on-exit on")

    def close(self):
        self.stop()
        self._client.communicate(b"kill-server\n")

    def _line(self, patience):
        while b"\n" not in self._unread:
            if not select.select([self._client.stdout], [], [], patience)[0]:
                return None
            if not (data := self._client.stdout.read(1 << 16)):
                raise RuntimeError("tmux has gone.")
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        self._has_output |= line.startswith(b"%output")
        return line.decode(errors="replace")

    def _reply(self):
        while not self._line(_PATIENCE).startswith("%begin"):
            pass
        lines = []
        while not (line := self._line(_PATIENCE)).startswith(("%end", "%error")):
            lines.append(line)
        return "\n".join(lines)

    def _command(self, command):
        self._client.stdin.write(f"{command}\n".encode())
        return self._reply()

    def start(self, argv, cwd, env):
        """Returns the moment of the start."""
        self.stop()
        variables = [f"{name}={value}" for name, value in env.items()]
        command = shlex.join(["new-window", "-c", str(cwd), "env", "-i", *variables, *argv])
        began = time.perf_counter()
        self._command(command)
        self._has_window = True
        return began

    def stop(self):
        """End the program that was started here, with its children."""
        if not self._has_window:
            return
        processes, self._has_window = self.processes(), False
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._command("kill-window")
        psutil.wait_procs(processes[1:], timeout=1)

    def processes(self):
        if self._command("display -p '#{pane_dead}'") == "1":
            return []
        root = psutil.Process(int(self._command("display -p '#{pane_pid}'")))
        return [root, *root.children(recursive=True)]

    def screen(self, colours=False):
        self._has_output = False
        return self._command("capture-pane -p" + " -e" * colours)

    def press(self, *keys):
        began = time.perf_counter()
        self._command(shlex.join(["send-keys", *keys]))
        return began

    def wait(self, is_reached, colours=False, patience=_PATIENCE):
        """Returns the moment at which the screen first satisfied the test."""
        deadline = time.perf_counter() + patience
        while not is_reached(screen := self.screen(colours)):
            while not self._has_output:
                if time.perf_counter() > deadline:
                    raise TimeoutError(f"The screen stayed at:\n{screen}")
                self._line(0.1)
        return time.perf_counter()

    def wait_for(self, text):
        return self.wait(lambda screen: text in screen)

    def time_key(self, key, part=slice(None)):
        """Seconds from a key until these lines of the screen have changed."""
        before = self.screen(colours=True).split("\n")[part]
        began = self.press(key)
        return self.wait(lambda now: now.split("\n")[part] != before, True, patience=10) - began
