"""Give the terminal to an agent."""

from grokview.screens.base import SessionScreen
from grokview.screens.terminal import run_in_terminal
from grokview.store.model.launch import Launch, Program


def start(screen: SessionScreen, program: Program, launch: Launch) -> str:
    """Run it until it ends, or leave that to `grokview resume`. Return what went wrong."""
    if screen.context.resuming:
        screen.app.exit(launch)
        return ""
    exit_code = run_in_terminal(screen, program, launch)
    return f"{launch.argv[0]} ended with exit code {exit_code}." if exit_code else ""
