"""The command line. Each command is a module here, and `parser.COMMANDS` lists them."""

import gc
import sys


def main(argv: list[str] | None = None) -> int:
    # Importing, and reading a session, build many objects and few cycles. Collecting is wasted.
    gc.set_threshold(50_000, 20, 100)
    from grokview.cli.running import run_command

    return run_command(sys.argv[1:] if argv is None else argv)
