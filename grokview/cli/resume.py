import os
import shlex
import sys
import time
from argparse import Namespace

from grokview.cli.output import say, say_json, tell, warn
from grokview.store.browser import Browser
from grokview.store.catalog.programs import environment, locate
from grokview.store.catalog.resume import (
    DirectoryGoneError,
    Intent,
    Launch,
    hand_over,
    read_intent,
    resolve,
    resume_session,
)
from grokview.store.errors import StoreError, UsageError

_READING_SECONDS = 3  # for a warning, before grok's screen hides it


def run(options: Namespace, store: Browser) -> int:
    intent = read_intent(
        options.session,
        most_recent=options.most_recent,
        fork=options.fork_session,
        new_id=options.session_id,
        worktree=options.worktree,
        sandbox=options.sandbox,
    )
    if options.json and not options.print:
        raise UsageError("--json goes with --print, which starts nothing.")
    if intent == Intent("new") and not options.print:
        launch = _pick(store)  # the picker prepares the session itself
    else:
        launch = _resolve(intent, store, options.print)
        _prepare(launch, intent, store, options.print)
    if launch is None:
        return 0
    if options.json:
        say_json({"cwd": launch.cwd, "argv": launch.argv})
    elif options.print:
        say(f"cd {shlex.quote(launch.cwd)} && {shlex.join(launch.argv)}")
    else:
        program = locate(launch.argv[0], store.home)
        os.chdir(launch.cwd)
        os.execve(program, launch.argv, environment(store.home))
    return 0


def _prepare(launch: Launch, intent: Intent, store: Browser, dry: bool) -> None:
    from grokview.store.travel.resuming import SECOND_GROK, prepare_to_resume

    if launch.session is None:
        return
    readiness = prepare_to_resume(store.places, launch.session)
    warnings = list(readiness.notes)
    if readiness.is_held and intent.action != "fork":
        warnings.append(f"{SECOND_GROK} --fork-session goes on in a copy.")
    warn(warnings)
    if warnings and not dry and sys.stderr.isatty():
        tell(f"Starting grok in {_READING_SECONDS} seconds. Ctrl-C cancels.")
        time.sleep(_READING_SECONDS)


def _pick(store: Browser) -> Launch | None:
    from grokview.cli.open import prepare_terminal

    prepare_terminal()
    from grokview.app import GrokView

    return GrokView(store, resuming=True).run()


def _resolve(intent: Intent, store: Browser, dry: bool) -> Launch:
    try:
        return resolve(intent, store.places.sessions, store.project)
    except DirectoryGoneError as gone:
        if dry or not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        tell(f"The session's directory, {gone.session.cwd}, is not on this machine.")
        tell(f"Fork it into {store.project.directory}? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise
        fork = store.fork(gone.session, cwd=store.project.directory, session_id=intent.new_id)
        return resume_session(fork.session, intent._replace(action="resume", new_id=None))
    except StoreError:
        foreign = store.find_foreign(intent.target or "")
        if foreign is None or intent != Intent("resume", intent.target):
            raise
        return hand_over(foreign, store.home, store.project)
