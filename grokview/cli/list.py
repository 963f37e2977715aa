"""`grokview list`: list this project's sessions, or all."""

import time
from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, say, say_json, tell, warn
from grokview.render import phrases
from grokview.render.bounds import hidden_sentence
from grokview.render.status import status_clock, status_subject, status_word
from grokview.store.api import Store
from grokview.store.model.clock import rfc3339
from grokview.store.model.session import Session
from grokview.store.model.status import Status

EXAMPLE = "--all --json"


def add_arguments(parser: Parser) -> None:
    parser.flag("--all", "every project")
    parser.flag("--subagents", "subagents too")
    parser.flag("--empty", "sessions in which nothing was said too")
    parser.foreign_flags()
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    catalog = store.catalog(everywhere=options.all)
    visible = [
        session
        for session in catalog.load()
        if not session.hidden or (options.subagents and session.is_subagent)
    ]
    sessions = [session for session in visible if options.empty or not session.is_empty]
    warn(catalog.warnings)
    statuses = store.statuses()
    pinned = store.pinned_ids()
    if options.json:
        say_json([_as_json(one, statuses.get(one.id), one.id in pinned) for one in sessions])
    elif sessions:
        for session in sessions:
            origin = _origin(session, store.traits(session).is_native)
            say(_row(session, origin, statuses.get(session.id), session.id in pinned, options.all))
    elif visible:
        tell("There are only sessions in which nothing was said. --empty lists them.")
    elif catalog.hidden_by:
        tell("No sessions to list.")
    elif options.all or not store.sessions_folder.is_dir():
        tell(f"No sessions in {store.sessions_folder}. Run grok first, or give --home.")
    else:
        tell(f"No sessions for {store.project.root}. --all lists every project.")
    if catalog.hidden_by and not options.json:
        tell(hidden_sentence(catalog.hidden_by))


def _as_json(session: Session, status: Status | None, is_pinned: bool) -> Json:
    return {
        "id": session.id,
        "title": session.title,
        "cwd": session.cwd,
        "updated_at": rfc3339(session.updated_at),
        "source": session.source,
        "parent_id": session.parent_id,
        "headless": session.is_headless,
        "empty": session.is_empty,
        "pinned": is_pinned,
        "status": status.kind if status else None,
        "activity": _activity(status) if status else None,
    }


def _activity(status: Status) -> Json:
    return {
        "what": status.what or None,
        "since": rfc3339(status.since) if status.since else None,
        "need": status.need,
        "subagent_id": status.subagent_id,
    }


def _row(
    session: Session, origin: str, status: Status | None, is_pinned: bool, with_directory: bool
) -> str:
    age = phrases.age(session.updated_at)
    title = f"★ {session.title}" if is_pinned else session.title
    row = f"{session.id}  {age:>4}  {origin:<8}  {title}"
    if status:
        row += f"  [{_in_words(status)}]"
    if with_directory and session.cwd:
        directory = " ".join(phrases.short_path(session.cwd).split())  # on one line
        row += f"  ({directory})"
    return row


def _in_words(status: Status) -> str:
    if status.kind == "idle":
        return status_word(status)
    subject = f"{status_subject(status)} {status_clock(status, time.time())}".strip()
    return f"{status_word(status)}: {subject}" if subject else status_word(status)


def _origin(session: Session, is_native: bool) -> str:
    if session.is_subagent:
        return "subagent"
    if session.is_empty:
        return "empty"
    if not is_native:
        return session.source
    if session.is_headless:
        return "headless"
    if session.parent_id:
        return "fork"
    return session.source
