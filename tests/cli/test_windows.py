"""On Windows grokview says to use WSL, and the calls that only POSIX has are in one module."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import grokview
from grokview.cli.parser import COMMANDS

PACKAGE = Path(grokview.__file__).parent
POSIX_MODULES = ("fcntl", "termios", "pwd", "grp", "resource")
POSIX_NAMES = {
    "os": ("fork", "pread", "chown", "nice", "execve", "waitpid", "posix_fadvise"),
    "signal": ("SIGHUP", "SIGKILL"),
}
AS_ON_WINDOWS = f"""
import os, signal, sys
import shutil  # it would take the pretence seriously, and ask for Windows's own modules

sys.platform = "win32"
sys.modules.update(dict.fromkeys({POSIX_MODULES}))
for module, names in {POSIX_NAMES}.items():
    for name in names:
        vars(sys.modules[module]).pop(name, None)

from grokview.cli import main

sys.exit(main())
"""
REQUIRED_ARGUMENTS = {
    "show": ["x"],
    "diff": ["x"],
    "blame": ["x"],
    "rewind": ["x", "--before", "0"],
    "revert": ["x", "--prompts", "0"],
    "undo": ["x"],
    "fork": ["x"],
    "rename": ["x", "y"],
    "pin": ["x"],
    "delete": ["x"],
    "search": ["x"],
    "export": ["x"],
    "completion": ["bash"],
}
COMMAND_LINES = [[name, *REQUIRED_ARGUMENTS.get(name, [])] for name in COMMANDS]


def on_windows(*arguments):
    command = [sys.executable, "-c", AS_ON_WINDOWS, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("arguments", [[], ["--demo"], *COMMAND_LINES], ids=" ".join)
def test_every_command_says_to_use_wsl(arguments):
    done = on_windows(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    (message,) = done.stderr.splitlines()
    assert message.startswith("grokview: ")
    assert "WSL" in message


@pytest.mark.parametrize(
    "arguments", [["--help"], ["--version"], ["rewind", "--help"]], ids=" ".join
)
def test_help_and_version_work(arguments, cli):
    done = on_windows(*arguments)
    assert (done.returncode, done.stdout, done.stderr) == (0, cli(*arguments).out, "")


def names_used(node):
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return [f"{node.value.id}.{node.attr}"]
    if isinstance(node, ast.keyword):
        return [f"{node.arg}="]
    return []


def test_only_one_module_makes_the_calls_that_only_posix_has():
    forbidden = {*POSIX_MODULES, "dir_fd=", "src_dir_fd=", "dst_dir_fd="}
    for module, names in POSIX_NAMES.items():
        forbidden.update(f"{module}.{name}" for name in names)
    users = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if forbidden.intersection(names_used(node)):
                users.add(str(path.relative_to(PACKAGE)))
    assert users == {"store/disk/posix.py"}
