"""Runs programs in tmux, and watches their screens through its control mode."""

import contextlib
import os
import select
import shlex
import subprocess
import time

import psutil

_PATIENCE = 60  # seconds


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
        self._has_output = False  # whether the program has written since the last capture
        self._has_window = False
        self._reply()
        self._command(f"refresh-client -C {columns},{rows}")
        self._command("set -g remain-on-exit on")

    def close(self):
        self.stop()
        self._client.communicate(b"kill-server\n")

    def _line(self, patience):
        """Return tmux's next line, or None if it stays silent for so many seconds."""
        while b"\n" not in self._unread:
            readable, _, _ = select.select([self._client.stdout], [], [], patience)
            if not readable:
                return None
            data = self._client.stdout.read(64 * 1024)
            if not data:
                raise RuntimeError("tmux has gone.")
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        if line.startswith(b"%output"):
            self._has_output = True
        return line.decode(errors="replace")

    def _reply(self):
        while not self._line(_PATIENCE).startswith("%begin"):
            pass
        lines = []
        while True:
            line = self._line(_PATIENCE)
            if line.startswith(("%end", "%error")):
                return "\n".join(lines)
            lines.append(line)

    def _command(self, command):
        self._client.stdin.write(f"{command}\n".encode())
        return self._reply()

    def start(self, argv, cwd, env):
        """Run a program in place of the last one, and return the moment of its start."""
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
        processes = self.processes()
        self._has_window = False
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._command("kill-window")
        children = processes[1:]
        psutil.wait_procs(children, timeout=1)

    def processes(self):
        if self._command("display -p '#{pane_dead}'") == "1":
            return []
        root = psutil.Process(int(self._command("display -p '#{pane_pid}'")))
        return [root, *root.children(recursive=True)]

    def screen(self, colours=False):
        self._has_output = False
        return self._command("capture-pane -p -e" if colours else "capture-pane -p")

    def press(self, *keys):
        began = time.perf_counter()
        self._command(shlex.join(["send-keys", *keys]))
        return began

    def wait(self, is_reached, colours=False, patience=_PATIENCE):
        """Return the moment at which the screen first satisfied the test."""
        deadline = time.perf_counter() + patience
        while True:
            screen = self.screen(colours)
            if is_reached(screen):
                return time.perf_counter()
            while not self._has_output:
                if time.perf_counter() > deadline:
                    raise TimeoutError(f"The screen stayed at:\n{screen}")
                self._line(0.1)

    def wait_for(self, text):
        return self.wait(lambda screen: text in screen)

    def time_key(self, key, part=slice(None)):
        """Return the seconds from a key until these lines of the screen have changed."""
        before = self.screen(colours=True).split("\n")[part]
        began = self.press(key)
        ended = self.wait(lambda now: now.split("\n")[part] != before, colours=True, patience=10)
        return ended - began
