"""`grokview resume`: go on with a session in grok."""

import shlex
import sys
import time
from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import say, say_json, tell, warn
from grokview.cli.terminal import prepare_terminal
from grokview.store.api import Store
from grokview.store.model.errors import UsageError
from grokview.store.model.launch import (
    SECOND_GROK,
    DirectoryGoneError,
    Launch,
    ResumeRequest,
    with_prompt,
)

_READING_SECONDS = 3  # for a warning, before grok's screen hides it

EXAMPLE = "-c --fork-session"


def add_arguments(parser: Parser) -> None:
    parser.session(optional=True)
    parser.flag("-c --continue", "the most recent session here", dest="most_recent")
    parser.flag("--fork-session", "go on in a fork")
    parser.value("-s --session-id", "UUID", "the id of the new session or fork")
    parser.flag("--worktree", "let grok make a worktree for it")
    parser.value("--sandbox", "PROFILE", "it must match the session's")
    parser.value("--prompt", "TEXT", "send this as soon as grok has started")
    parser.flag("--print", "print the command, and start nothing")
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    request = ResumeRequest(
        target=options.session,
        most_recent=options.most_recent,
        fork=options.fork_session,
        new_id=options.session_id,
        worktree=options.worktree,
        sandbox=options.sandbox or None,
    )
    if options.json and not options.print:
        raise UsageError("--json goes with --print, which starts nothing.")
    is_bare = request == ResumeRequest()
    if is_bare and not options.print:
        launch = _pick(store)  # the picker prepares the session itself
    else:
        launch = _plan(request, store, dry_run=options.print)
        _prepare(launch, request, store, dry_run=options.print)
    if launch is None:
        return
    if options.prompt is not None:
        launch = with_prompt(launch, options.prompt)
    if options.json:
        say_json({"cwd": launch.cwd, "argv": launch.argv})
    elif options.print:
        say(f"cd {shlex.quote(launch.cwd)} && {shlex.join(launch.argv)}")
    else:
        store.become(launch)


def _pick(store: Store) -> Launch | None:
    prepare_terminal()
    import asyncio

    from grokview.app import GrokView

    return asyncio.run(GrokView(store, resuming=True).run_in_terminal())


def _plan(request: ResumeRequest, store: Store, dry_run: bool) -> Launch:
    """Plan the launch. If the session's directory has gone, offer a fork into this one."""
    try:
        return store.plan_resume(request)
    except DirectoryGoneError as gone:
        if dry_run or not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        here = store.project.directory
        tell(f"The session's directory, {gone.session.cwd}, is not on this machine.")
        tell(f"Fork it into {here}? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise
        fork = store.fork(gone.session, cwd=here, session_id=request.new_id)
        in_fork = ResumeRequest(fork.session.id, worktree=request.worktree, sandbox=request.sandbox)
        return store.plan_resume(in_fork)


def _prepare(launch: Launch, request: ResumeRequest, store: Store, dry_run: bool) -> None:
    """Get the session ready, and give the user time to read any warning."""
    readiness = store.prepare(launch)
    warnings = list(readiness.notes)
    if readiness.is_held and not request.fork:
        warnings.append(f"{SECOND_GROK} --fork-session goes on in a copy.")
    warn(warnings)
    if warnings and not dry_run and sys.stderr.isatty():
        tell(f"Starting grok in {_READING_SECONDS} seconds. Ctrl-C cancels.")
        time.sleep(_READING_SECONDS)
