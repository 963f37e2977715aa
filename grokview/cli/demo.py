import contextlib
import os
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from grokview.cli.open import prepare_terminal
from grokview.cli.output import tell
from grokview.store.api import Store, interrupt_on_hangup
from grokview.store.model.errors import UsageError


def run(options: Namespace, store: Store) -> int:
    kept = store.home if options.home else None  # never $GROK_HOME, which is the user's own
    if kept and kept.exists() and (not kept.is_dir() or any(kept.iterdir())):
        raise UsageError(f"{kept} is not empty. The demo needs a new or empty directory.")
    code = 0
    if kept and not sys.stdout.isatty():
        from grokview.demo import write_demo

        write_demo(Path(os.path.realpath(kept)))
    else:
        prepare_terminal()
        from grokview.demo import run_demo

        interrupt_on_hangup()  # so that the temporary home still goes
        with contextlib.ExitStack() as cleanup:
            home = kept or cleanup.enter_context(tempfile.TemporaryDirectory(prefix="grokview-"))
            code = run_demo(Path(os.path.realpath(home)))
    if kept:
        tell(f"The demo's sessions are kept. To see them again: grokview --home {kept}")
    return code
