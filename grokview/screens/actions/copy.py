"""Copy text to the clipboard."""

import subprocess
import sys

from grokview.render.safe import safe
from grokview.screens.base import AnyScreen


def copy(screen: AnyScreen, text: str, what: str) -> None:
    """Copy `text`, and tell the user that `what` was copied."""
    text = safe(text)  # it may be pasted into a shell
    screen.app.copy_to_clipboard(text)
    if sys.platform == "darwin":  # its Terminal ignores the escape sequence for this
        subprocess.run(["/usr/bin/pbcopy"], input=text.encode(), check=False)
    screen.tell(f"Copied {what}.")


def copy_dropped_prompt(screen: AnyScreen) -> bool:
    """Copy the prompt that a rewind has just dropped, once. Return False if there is none."""
    prompt = screen.context.dropped_prompt
    if prompt is None:
        return False
    screen.context.dropped_prompt = None
    copy(screen, prompt, "the dropped prompt")
    return True
