"""`grokview --demo`: browse made-up sessions."""

import os
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from grokview.cli import exit_codes
from grokview.cli.output import tell
from grokview.cli.terminal import prepare_terminal
from grokview.store.api import Store, interrupt_on_hangup
from grokview.store.model.errors import UsageError


def run(options: Namespace, store: Store) -> int:
    if not options.home:  # never $GROK_HOME, which is the user's own
        return _browse(kept_home=None)
    home = store.home
    if home.exists() and (not home.is_dir() or any(home.iterdir())):
        raise UsageError(f"{home} is not empty. The demo needs a new or empty directory.")
    if sys.stdout.isatty():
        code = _browse(kept_home=home)
    else:
        from grokview.demo import write_demo

        write_demo(_real(home))
        code = exit_codes.DONE
    tell(f"The demo's sessions are kept. To see them again: grokview --home {home}")
    return code


def _browse(kept_home: Path | None) -> int:
    prepare_terminal()
    from grokview.demo import run_demo

    interrupt_on_hangup()  # so that a temporary home is still removed
    if kept_home:
        return run_demo(_real(kept_home))
    with tempfile.TemporaryDirectory(prefix="grokview-") as temporary:
        return run_demo(_real(temporary))


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))
