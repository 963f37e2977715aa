"""`grokview fork`: copy a session, or part of one."""

from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render.phrases import count
from grokview.store.api import Store

EXAMPLE = "01a2abe3 --before 4 --worktree"


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.number("--before", "N", "keep prompts 0 to N-1")
    parser.number("--branch", "K", "revive abandoned branch K")
    parser.value("-s --session-id", "UUID", "the fork's id")
    parser.flag("--worktree", "in a new git worktree, with the files as they were then")
    parser.flag("--here", "into the current directory")
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    parent = store.find(options.session)
    with progress_line("Forking") as progress:
        fork = store.fork(
            parent,
            before=options.before,
            branch=options.branch,
            session_id=options.session_id,
            cwd=store.project.directory if options.here else None,
            worktree=options.worktree,
            progress=progress,
        )
    session = fork.session
    if options.json:
        say_json(
            {
                "id": session.id,
                "parent_id": parent.id,
                "cwd": session.cwd,
                "prompt_count": fork.prompt_count,
                "warnings": fork.warnings,
            }
        )
        return
    say(session.id)
    warn(fork.warnings)
    if fork.files_are_newer:
        warn(["The files on disk are newer than the fork. --worktree forks them too."])
    into = "" if store.traits(parent).is_native else " into grok,"
    tell(f"Forked {count(fork.prompt_count, 'prompt')}{into} in {session.cwd}.")
    tell(f"To go on with it: grokview resume {session.id}")
