"""The facts about a session that its info panel shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from grokview.store.catalog.families import families
from grokview.store.catalog.listing import Catalog, relative_of
from grokview.store.catalog.usage import Usage, session_usage
from grokview.store.files.history import FileHistory
from grokview.store.log.index import LogIndex
from grokview.store.log.reader import read_span
from grokview.store.log.spans import TurnUsage
from grokview.store.progress import Progress, between, unreported
from grokview.store.session import Session
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.records import Records


@dataclass
class Details:
    session: Session
    prompts: int
    usage: Usage
    ancestors: list[Session]  # the parent first
    family_size: int
    family_usage: Usage
    todos: str = ""
    files_changed: dict[str, int] = field(default_factory=dict)  # with the number of edits


def read_details(session: Session, progress: Progress = unreported) -> Details:
    records = Records(session, between(progress, 0, 0.2))
    index = records.index
    listed = Catalog(session.directory.parent.parent).load()
    members = next(
        (found for f in families(listed) if session.path in (found := _by_path(f.members()))),
        {session.path: session},
    )
    details = Details(
        session,
        index.outline.prompt_count(),
        session_usage(session.directory, index.outline),
        _ancestors(members[session.path]),
        len(members),
        family_usage(list(members.values()), between(progress, 0.2, 0.4)),
    )
    witness = GrokWitness(records)
    history = FileHistory(witness.workspace, witness)
    details.files_changed = history.edit_counts(between(progress, 0.4, 0.8))
    details.todos = _last_todos(index, between(progress, 0.8, 1))
    return details


def _last_todos(index: LogIndex, progress: Progress) -> str:
    for span in reversed(index.outline.surviving()):
        progress(1 - span.start / max(1, index.size))
        for entry in reversed(read_span(index.path, span)):
            if entry.kind == "todo":
                return entry.text
    return ""


def family_usage(members: list[Session], progress: Progress = unreported) -> Usage:
    """What a family really spent: an inherited turn and a subagent's work each count once."""
    usages = {}
    for done, member in enumerate(members):
        progress(done / len(members))
        usages[member.id] = session_usage(member.directory, LogIndex.of(member.directory).outline)
    turns: dict[str, TurnUsage] = {}
    for member in members:
        parent = usages.get(member.parent_id or "")
        own = usages[member.id].turns
        if member.is_subagent and parent:
            # A parent's turn includes its subagents' work, unless it says that it is incomplete.
            if parent.includes_background or not _ran_beside(member, parent):
                continue
        elif parent:
            own = [turn for turn in own if turn.time_ms > member.created_at * 1000]
        turns.update((turn.key, turn) for turn in own)
    return Usage(list(turns.values()))


def _ran_beside(subagent: Session, parent: Usage) -> bool:
    began = subagent.created_at * 1000 - 1
    spawning = next((turn for turn in parent.turns if turn.time_ms >= began), None)
    return spawning is None or spawning.is_partial


def _by_path(sessions: Iterable[Session]) -> dict[str, Session]:
    return {session.path: session for session in sessions}


def _ancestors(session: Session) -> list[Session]:
    found = {session.id: session}
    while session.parent_id and session.parent_id not in found:
        parent = relative_of(session, session.parent_id)
        if parent is None:
            break
        found[parent.id] = session = parent
    return list(found.values())[1:]
