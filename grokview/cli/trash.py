"""`grokview trash`: list the deleted sessions, restore one, or destroy them."""

from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, progress_line, say, say_json, tell, warn
from grokview.render import phrases
from grokview.render.trash import WHAT_STAYS, missing_folder, total, with_subagents
from grokview.store.api import Store
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import UsageError
from grokview.store.model.trash import Trashed

EXAMPLE = "restore 01a2abe3"


def add_arguments(parser: Parser) -> None:
    actions = ("list", "restore", "empty")
    parser.choice("action", actions, "by default, list", nargs="?", default="list")
    parser.value("session", "SESSION", "the one to restore, or to destroy alone", nargs="?")
    parser.yes_flag()
    worktrees_flag(parser)
    parser.json_flag()


def worktrees_flag(parser: Parser) -> None:
    parser.flag("--worktrees", "also remove the worktrees that grokview made, if they hold no work")


def run(options: Namespace, store: Store) -> None:
    if options.action != "empty" and (options.yes or options.worktrees):
        raise UsageError("--yes and --worktrees go with `trash empty`.")
    if options.action == "restore":
        _restore(options, store)
    elif options.action == "empty":
        _empty(options, store)
    elif options.session is not None:
        raise UsageError("`trash list` takes no SESSION.")
    else:
        rows = store.trash()
        _print(rows, options.json)
        if not options.json:
            tell(f"The trash holds {total(rows)}." if rows else "The trash is empty.")


def _restore(options: Namespace, store: Store) -> None:
    if options.session is None:
        raise UsageError("Name the SESSION to restore. `grokview trash list` shows them.")
    trashed = store.find_trashed(options.session)
    with progress_line("Restoring") as progress:
        session = store.restore(trashed, progress=progress)
    if options.json:
        say_json([as_json(trashed)])
    else:
        tell(f"Restored: {with_subagents(trashed)}")
    warn(missing_folder(session))


def _empty(options: Namespace, store: Store) -> None:
    rows = store.trash() if options.session is None else [store.find_trashed(options.session)]
    if options.yes:
        rows = store.empty_trash(rows)
    _print(rows, options.json)
    if not rows:
        tell("The trash is empty.")
    elif options.yes:
        tell(f"Destroyed {total(rows)}. {WHAT_STAYS}")
        deal_with_worktrees(store, rows, options.worktrees, "`git worktree remove` removes it.")
    else:
        tell(f"--yes destroys {total(rows)}, for good. {WHAT_STAYS}")
        offer = "It would be removed too." if options.worktrees else "--worktrees removes it too."
        deal_with_worktrees(store, rows, removes=False, offer=offer)


def deal_with_worktrees(store: Store, deleted: list[Trashed], removes: bool, offer: str) -> None:
    for worktree in store.left_worktrees(deleted):
        if worktree.obstacle:
            tell(f"The worktree {worktree.path} stays: {worktree.obstacle}.")
        elif removes:
            store.remove_worktree(worktree, deleted)
            tell(f"Removed the worktree {worktree.path}.")
        else:
            tell(f"The worktree {worktree.path} holds no work. {offer}")


def _print(rows: list[Trashed], as_json_list: bool) -> None:
    if as_json_list:
        say_json([as_json(row) for row in rows])
        return
    for row in rows:
        age = phrases.age(row.deleted_at)
        say(f"{row.id}  {age:>4}  {phrases.size(row.bytes):>9}  {with_subagents(row)}")


def as_json(row: Trashed) -> Json:
    return {
        "id": row.id,
        "title": row.title,
        "deleted_at": rfc3339(row.deleted_at),
        "bytes": row.bytes,
        "cwd": row.cwd,
        "subagent_count": row.subagent_count,
    }
