from argparse import Namespace

from grokview.cli.output import say, say_json, tell, warn
from grokview.render import phrases
from grokview.store.api import Store
from grokview.store.model.clock import rfc3339


def run(options: Namespace, store: Store) -> None:
    catalog = store.catalog(everywhere=options.all)
    sessions = [s for s in catalog.load() if not s.hidden or (options.subagents and s.is_subagent)]
    warn(catalog.warnings)
    if options.json:
        say_json(
            [
                {
                    "id": session.id,
                    "title": session.title,
                    "cwd": session.cwd,
                    "updated_at": rfc3339(session.updated_at),
                    "source": session.source,
                    "parent_id": session.parent_id,
                }
                for session in sessions
            ]
        )
        return
    for session in sessions:
        origin = (
            "subagent" if session.is_subagent else "fork" if session.parent_id else session.source
        )
        place = f"  ({' '.join(phrases.short_path(session.cwd).split())})" * bool(
            options.all and session.cwd
        )
        age = phrases.age(session.updated_at)
        say(f"{session.id}  {age:>4}  {origin:<8}  {session.title}{place}")
    if not sessions and (options.all or not store.sessions_folder.is_dir()):
        tell(f"No sessions in {store.sessions_folder}. Run grok first, or give --home.")
    elif not sessions:
        tell(f"No sessions for {store.project.root}. --all lists every project.")
