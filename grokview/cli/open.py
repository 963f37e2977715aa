"""`grokview open`, and bare `grokview`: start the browser."""

import gc
from argparse import Namespace

from grokview.cli import exit_codes
from grokview.cli.arguments import Parser
from grokview.cli.terminal import prepare_terminal
from grokview.store.api import Store

EXAMPLE = '"Fix cart"'


def add_arguments(parser: Parser) -> None:
    parser.session(optional=True)
    parser.foreign_flags()


def run(options: Namespace, store: Store) -> int:
    session = None if options.session is None else store.find(options.session)
    prepare_terminal()
    gc.disable()  # until the first paint, which a full collection would delay by a tenth
    import asyncio

    from grokview.app import GrokView

    app = GrokView(store, session)
    asyncio.run(app.run_in_terminal())
    return app.return_code or exit_codes.DONE
