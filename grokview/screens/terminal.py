"""Lending the terminal to another program: an agent, or the user's editor."""

import os
import shlex
import signal
import subprocess

from textual.app import SuspendNotSupported

from grokview.screens.base import AnyScreen
from grokview.store.model.editor import editor_command
from grokview.store.model.errors import StoreError
from grokview.store.model.launch import Launch, Program


def run_in_terminal(screen: AnyScreen, program: Program, launch: Launch) -> int:
    """Suspend the app while the program runs, and return its exit code."""
    failure = None
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the program's
    try:
        with screen.app.suspend():
            try:
                exit_code = subprocess.call(
                    launch.argv, executable=program.path, cwd=launch.cwd, env=program.environment
                )
            except OSError as error:
                failure = error  # raised in here, it would leave the terminal suspended
    except SuspendNotSupported:
        raise StoreError(f"Run this in {launch.cwd}: {shlex.join(launch.argv)}") from None
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
    if failure:
        raise StoreError(f"Cannot start {program.path}: {failure.strerror}.")
    return exit_code


def edit_file(screen: AnyScreen, path: str, line: int | None = None) -> int:
    """Open a file in the user's editor, and return the editor's exit code."""
    argv = editor_command(path, line)
    launch = Launch(screen.store.project.directory, argv)
    return run_in_terminal(screen, Program(argv[0], dict(os.environ)), launch)
