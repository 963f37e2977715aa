"""The program that grok runs: `python -m grokview.hook GROK_HOME [CONFIG_FILE]`.

Users' hook files name this module and these arguments, so neither may ever change.
"""

import gc
import os
import sys

from grokview.store.checkpoints.payload import parse_payload
from grokview.store.checkpoints.upkeep import run_hook


def main(argv: list[str] | None = None) -> None:
    """Take a checkpoint for the event on standard input. Then end, silently and with 0."""
    gc.disable()  # it would only go over every file's status again and again
    try:
        home, *others = sys.argv[1:] if argv is None else argv
        config_file = others[0] if others else None
        payload = parse_payload(sys.stdin.buffer.read())
        run_hook(home, payload, config_file)
    finally:
        # grok takes some exit codes for a veto. This also skips the interpreter's slow clean-up.
        os._exit(0)


if __name__ == "__main__":
    main()
