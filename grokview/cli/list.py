"""`grokview list`: list this project's sessions, or all."""

from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, say, say_json, tell, warn
from grokview.render import phrases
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
    if options.json:
        statuses = store.statuses()
        say_json([_as_json(session, statuses.get(session.id)) for session in sessions])
    elif sessions:
        for session in sessions:
            say(_row(session, with_directory=options.all))
    elif visible:
        tell("There are only sessions in which nothing was said. --empty lists them.")
    elif options.all or not store.sessions_folder.is_dir():
        tell(f"No sessions in {store.sessions_folder}. Run grok first, or give --home.")
    else:
        tell(f"No sessions for {store.project.root}. --all lists every project.")


def _as_json(session: Session, status: Status | None) -> Json:
    return {
        "id": session.id,
        "title": session.title,
        "cwd": session.cwd,
        "updated_at": rfc3339(session.updated_at),
        "source": session.source,
        "parent_id": session.parent_id,
        "headless": session.is_headless,
        "empty": session.is_empty,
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


def _row(session: Session, with_directory: bool) -> str:
    age = phrases.age(session.updated_at)
    row = f"{session.id}  {age:>4}  {_origin(session):<8}  {session.title}"
    if with_directory and session.cwd:
        directory = " ".join(phrases.short_path(session.cwd).split())  # on one line
        row += f"  ({directory})"
    return row


def _origin(session: Session) -> str:
    if session.is_subagent:
        return "subagent"
    if session.is_empty:
        return "empty"
    if session.is_headless:
        return "headless"
    if session.parent_id:
        return "fork"
    return session.source
