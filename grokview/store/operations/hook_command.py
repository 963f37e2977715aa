"""The shell line with which grok runs our hook, and whether that line can still run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from grokview.store.checkpoints.events import MODULE

# As `-I`, these keep the workspace and PYTHONPATH off Python's path. `-I` would also hide a
# grokview that `pip install --user` put there.
_PYTHON_FLAGS = ("-E", "-P")
# grok takes exit code 2 for a veto, and may pass a hook's output to the model.
_SILENCED = " >/dev/null 2>&1 || "
# grok expands `$` itself, even in quotes, and its JSON cannot hold a byte that is not UTF-8.
_UNSPEAKABLE = re.compile("([$\udc80-\udcff])")
_PRINTED_BYTE = re.compile(r"""\"`printf '\\([0-7]{3})'`\"""")
_PROBE_SECONDS = 30


class HookCommand(NamedTuple):
    python: str
    home: str
    config: str
    # The `grokview` command, or "". It is slower, and runs only if an upgrade has moved Python.
    launcher: str

    @classmethod
    def of_this_installation(cls, home: Path, config: str) -> "HookCommand":
        started_as = sys.argv[0] if os.path.basename(sys.argv[0]) == "grokview" else "grokview"
        launcher = shutil.which(started_as)
        # Links are kept: they stay the same from one version to the next, as their targets do not.
        return cls(sys.executable, str(home), config, os.path.abspath(launcher) if launcher else "")

    @classmethod
    def parse(cls, line: str) -> "HookCommand | None":
        """Return the parts of a line, if we could have written it."""
        try:
            words = shlex.split(_PRINTED_BYTE.sub(_quoted_byte, line))
            home_at = words.index(MODULE) + 1
            after = words[words.index("||") + 1]
            launcher = "" if after == "true" else after
            command = cls(words[0], words[home_at], words[home_at + 1], launcher)
        except (ValueError, IndexError):
            return None
        return command if command.line == line else None

    @property
    def line(self) -> str:
        attempts = [[self.python, *_PYTHON_FLAGS, "-m", MODULE, self.home, self.config]]
        if self.launcher:
            attempts.append([self.launcher, "checkpoints", "--as-hook", self.home, self.config])
        commands = [" ".join(map(_quoted, words)) for words in attempts]
        return _SILENCED.join([*commands, "true"])


def _quoted(word: str) -> str:
    parts = [part for part in _UNSPEAKABLE.split(word) if part]
    return "".join(map(_quoted_part, parts))


def _quoted_part(part: str) -> str:
    if _UNSPEAKABLE.fullmatch(part):
        return f"\"`printf '\\{ord(os.fsencode(part)):03o}'`\""
    return shlex.quote(part)


def _quoted_byte(match: re.Match[str]) -> str:
    return shlex.quote(os.fsdecode(bytes([int(match[1], 8)])))


def why_hook_cannot_load() -> str | None:
    """Start this installation's Python as grok would. Return why it cannot load the hook."""
    code = f"import {MODULE}, grokview.store.checkpoints.copying"
    command = [sys.executable, *_PYTHON_FLAGS, "-c", code]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_PROBE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if not done.returncode:
        return None
    last_line = done.stderr.strip().rpartition("\n")[2]
    return f"{sys.executable} cannot load grokview by itself ({last_line})"


def is_throwaway_installation() -> bool:
    """Whether grokview runs from a cache, as it does under `uvx` and `pipx run`."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)
