"""The work of a session's subagents, read only for the prompts during which they ran."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from grokview.store.model.errors import StoreError
from grokview.store.model.evidence import START, Edit, Evidence
from grokview.store.model.session import Session
from grokview.store.sources.grok.files.clues import Subagent
from grokview.store.sources.grok.files.own_evidence import OwnEvidence
from grokview.store.sources.grok.files.subagents import Child, SubagentSearch, add_work_of
from grokview.store.sources.grok.listing import relative_of
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.taken_back import TakenBack

_CACHED_WORKS = 16


class Spawn(NamedTuple):
    id: str
    during: int  # the prompt in whose time it began
    is_abandoned: bool
    has_ended: bool


@dataclass
class Work:
    """What a subagent did, with those that it started."""

    evidence: Evidence = field(default_factory=Evidence)
    subagent_ids: dict[str, str] = field(default_factory=dict)  # by the id of each call


class Subagents:
    def __init__(self, top: OwnEvidence) -> None:
        self._top = top
        self._sessions: dict[str, Session | None] = {}
        self.work_of = lru_cache(_CACHED_WORKS)(self._read_work)

    def session_of(self, spawn: Spawn) -> Session | None:
        if spawn.id not in self._sessions:
            self._sessions[spawn.id] = relative_of(self._top.stored.session, spawn.id)
        return self._sessions[spawn.id]

    def last_active(self, spawn: Spawn) -> float:
        session = self.session_of(spawn)
        return session.updated_at if session else -math.inf

    def _read_work(self, spawn: Spawn) -> Work:
        work = Work()
        session = self.session_of(spawn)
        if session is None:
            work.evidence.warnings.append(f"Subagent {spawn.id} is gone, so its edits are unknown.")
            return work
        try:
            own = OwnEvidence(SessionFiles(session))
            self._add(own, spawn, work)
            for child in SubagentSearch(own, warnings=work.evidence.warnings).since(START):
                self._add(child.own, spawn, work)
        except StoreError as error:
            work.evidence.warnings.append(f"Subagent {spawn.id}'s edits are unknown. {error}")
        return work

    def _add(self, own: OwnEvidence, spawn: Spawn, work: Work) -> None:
        session = own.stored.session
        workspace = self._top.workspace
        subagent = Subagent(
            id=session.id,
            since_time=0.0,
            prompt_index=None if spawn.is_abandoned else spawn.during,
            has_true_last_snapshots=workspace.resolve(f"{session.cwd}/") == workspace.directory,
            parent_workspace=workspace,
        )
        taken_back = self._top.taken_back if spawn.is_abandoned else TakenBack()
        add_work_of(Child(own, subagent), work.evidence, self._top, taken_back)
        for clues in work.evidence.clues.values():
            for clue in clues:
                if isinstance(clue, Edit):
                    work.subagent_ids.setdefault(clue.call_id, session.id)
        for turn in work.evidence.turns:
            for run in turn.runs:
                work.subagent_ids.setdefault(run.call_id, session.id)


def add_part_of(work: Work, evidence: Evidence, start: float, end: float) -> None:
    """Add what a subagent did between two times."""
    evidence.commands += [c for c in work.evidence.commands if start <= c.time < end]
    evidence.commands.sort(key=lambda command: command.time)
    evidence.warnings += work.evidence.warnings
    known_turns = {turn.prompt_id for turn in evidence.turns}
    for turn in work.evidence.turns:
        if turn.prompt_id not in known_turns and turn.time < end:
            runs = [r for r in turn.runs if r.started < end and start <= (r.ended or math.inf)]
            evidence.turns.append(replace(turn, runs=tuple(runs)))
    for path, clues in work.evidence.clues.items():
        known = evidence.clues.get(path, [])
        # A subagent that resumes another begins with a copy of its log.
        ids = {clue.id for clue in known if clue.id}
        if added := [clue for clue in clues if start <= clue.time < end and clue.id not in ids]:
            evidence.clues[path] = sorted([*known, *added], key=lambda clue: clue.time)
            evidence.recorded_paths.setdefault(path, path)
