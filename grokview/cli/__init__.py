"""The command line. Exit codes: 0 done, 1 failed, 2 misused, 3 refused."""

import gc
import os
import sys
from importlib import import_module

from grokview.cli.output import tell
from grokview.cli.parser import parse_arguments
from grokview.store.api import Store
from grokview.store.model.errors import RefusedError, StoreError, UsageError, describe

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: list[str] | None = None) -> int:
    # Reading a session builds many objects and few cycles, so collecting often is wasted work.
    gc.set_threshold(50_000, 20, 100)
    try:
        code = _run(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return _PIPE_CLOSED
    except StoreError as error:
        tell(str(error))
        return 3 if isinstance(error, RefusedError) else 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        tell(f"{describe(error)}. Put that right, then try again.")
        return 1
    finally:
        gc.freeze()  # nothing is left that a last collection, at exit, need visit
    return code


def _run(argv: list[str] | None) -> int:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # it was closed before the start
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        elif reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")  # the locale may not be UTF-8
    options = parse_arguments(argv)
    store = Store(
        options.home, foreign_days=options.foreign_days, foreign_limit=options.foreign_limit
    )
    command = import_module(f"{__name__}.{'demo' if options.demo else options.command}")
    return command.run(options, store) or 0
