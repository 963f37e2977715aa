"""`grokview pin`: keep a session at the top of the list."""

from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import say_json, tell
from grokview.store.api import Store

EXAMPLE = "01a2abe3 --off"


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.flag("--off", "unpin it")
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    session = store.find_any(options.session)
    store.pin(session, on=not options.off)
    if options.json:
        say_json([{"id": session.id, "title": session.title, "pinned": not options.off}])
    else:
        tell(f"{'Unpinned' if options.off else 'Pinned'}: {session.title}")
