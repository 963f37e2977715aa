"""`grokview rename`: give a session a title, as grok's `/rename` does."""

from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import say_json, tell
from grokview.store.api import Store
from grokview.store.model.errors import UsageError

EXAMPLE = '01a2abe3 "Fix negative cart totals"'


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.value("title", "TITLE", "at most 100 characters", nargs="?")
    parser.flag("--auto", "let grok choose the title again")
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    if options.auto == (options.title is not None):
        raise UsageError("Give either a TITLE or --auto.")
    session = store.rename(store.find_any(options.session), options.title)
    if options.json:
        say_json([{"id": session.id, "title": session.title}])
    elif options.auto:
        tell(f"The title is grok's to choose. For now it is: {session.title}")
    else:
        tell(f"Renamed to: {session.title}")
