from argparse import Namespace

from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render.phrases import count
from grokview.store.api import Store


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
        facts = {"id": session.id, "parent_id": parent.id, "cwd": session.cwd}
        say_json({**facts, "prompt_count": fork.prompt_count, "warnings": fork.warnings})
        return
    say(session.id)
    warn(fork.warnings)
    if fork.files_are_newer:
        warn(["The files on disk are newer than the fork. --worktree forks them too."])
    tell(f"Forked {count(fork.prompt_count, 'prompt')} in {session.cwd}.")
    tell(f"To go on with it: grokview resume {session.id}")
