"""`grokview delete`: move sessions, with their subagents, to the trash."""

from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import progress_line, say_json, tell
from grokview.cli.trash import as_json, deal_with_worktrees, worktrees_flag
from grokview.render.trash import with_subagents
from grokview.store.api import Store

EXAMPLE = '01a2abe3 "Try the other parser"'


def add_arguments(parser: Parser) -> None:
    parser.value("sessions", "SESSION", "an id, the start of one, or a title", nargs="+")
    worktrees_flag(parser)
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    sessions = [store.find_any(reference) for reference in options.sessions]
    with progress_line("Deleting") as progress:
        deleted = store.delete(*sessions, progress=progress)
    if options.json:
        say_json([as_json(each) for each in deleted])
    else:
        for each in deleted:
            tell(f"Moved to the trash: {with_subagents(each)}")
            tell(f"To bring it back: grokview trash restore {each.id}")
    offer = "`grokview trash empty --worktrees` removes it too."
    deal_with_worktrees(store, deleted, options.worktrees, offer)
