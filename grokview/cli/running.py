"""Runs one command, and turns however it ends into an exit code."""

import gc
import sys

from grokview.cli import exit_codes
from grokview.cli.output import discard_stdout, prepare_streams, tell
from grokview.cli.parser import load_command, parse_arguments
from grokview.store.api import Store
from grokview.store.model.errors import StoreError, describe


def run_command(argv: list[str]) -> int:
    if not sys.flags.dev_mode:
        sys.excepthook = _report_crash
    try:
        code = _run(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return exit_codes.INTERRUPTED
    except BrokenPipeError:
        discard_stdout()  # or Python's own flush, at exit, would fail too
        return exit_codes.PIPE_CLOSED
    except StoreError as error:
        tell(str(error))
        return exit_codes.of_error(error)
    except OSError as error:
        tell(f"{describe(error)}. Put that right, then try again.")
        return exit_codes.FAILED
    finally:
        gc.freeze()  # this spares the last collection, at exit, from visiting every object
    return code


def _report_crash(_kind: object, error: BaseException, _traceback: object) -> None:
    from grokview.cli.crash import print_report

    print_report(error)


def _run(argv: list[str]) -> int:
    prepare_streams()
    options = parse_arguments(argv)
    store = Store(
        options.home, foreign_days=options.foreign_days, foreign_limit=options.foreign_limit
    )
    code = load_command(options.command).run(options, store)
    return exit_codes.DONE if code is None else code
