import os
import sys
from argparse import Namespace

from grokview.store.api import Store
from grokview.store.model.errors import UsageError


def run(options: Namespace, store: Store) -> int:
    session = None if options.session is None else store.find(options.session)
    prepare_terminal()
    from grokview.app import GrokView

    app = GrokView(store, session)
    app.run()
    return app.return_code or 0


def prepare_terminal() -> None:
    """Call this before Textual is imported, which is when it reads its settings."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise UsageError("The browser needs a terminal. In a script, try `grokview list --json`.")
    # A key is drawn at the next frame, so more frames mean less waiting. None is drawn when idle.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # markdown-it would load this optional package, which is slow and of no use here.
    sys.modules.setdefault("linkify_it", None)  # type: ignore[arg-type]
    sys.setswitchinterval(0.001)  # so that a job in a thread cannot hold up a key
