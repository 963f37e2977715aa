"""Finds a session's subagents, at any depth, and adds their edits and commands to its evidence."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grokview.store.model.evidence import NOW, START, Evidence, Moment
from grokview.store.model.progress import Progress, unreported
from grokview.store.sources.grok.files.clues import ClueReader, Subagent
from grokview.store.sources.grok.files.own_evidence import OwnEvidence
from grokview.store.sources.grok.listing import relative_of, subagent_ids
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.taken_back import TakenBack


class Child(NamedTuple):
    own: OwnEvidence
    subagent: Subagent


class _Spawn(NamedTuple):
    is_in_period: bool
    prompt_index: int | None


@dataclass
class SubagentSearch:
    top: OwnEvidence
    progress: Progress = unreported
    warnings: list[str] = field(default_factory=list)  # filled while `since` runs

    def since(self, moment: Moment) -> Iterator[Child]:
        """Yield the subagents that may have worked after a moment."""
        seen = {self.top.stored.session.id}
        parents: deque[tuple[OwnEvidence, Moment, Subagent | None]] = deque()
        parents.append((self.top, moment, None))
        workspace = self.top.workspace
        while parents:
            parent, parent_moment, above = parents.popleft()
            for child_id, spawn in _spawns(parent, parent_moment).items():
                if child_id in seen:
                    continue
                seen.add(child_id)
                session = relative_of(parent.stored.session, child_id)
                if session is None:
                    if spawn.is_in_period:
                        self.warnings.append(
                            f"Subagent {child_id} is gone, so its edits are unknown."
                        )
                    continue
                # One that began earlier may have gone on working in the background.
                if not spawn.is_in_period and session.updated_at < moment.time:
                    continue
                self.progress(1.0)
                began_too_early = spawn.is_in_period and session.created_at < moment.time
                works_here = workspace.resolve(f"{session.cwd}/") == workspace.directory
                subagent = Subagent(
                    id=child_id,
                    since_time=0.0 if began_too_early else moment.time,
                    prompt_index=above.prompt_index if above else spawn.prompt_index,
                    has_true_last_snapshots=works_here,
                    parent_workspace=workspace,
                )
                own = OwnEvidence(SessionFiles(session))
                yield Child(own, subagent)
                parents.append((own, START if spawn.is_in_period else NOW, subagent))


def _spawns(parent: OwnEvidence, moment: Moment) -> dict[str, _Spawn]:
    """Return when each of a session's own subagents began, by id."""
    spawns = dict.fromkeys(subagent_ids(parent.stored.directory), _Spawn(False, None))
    for turn in parent.inherited.turns:
        spawn = _Spawn(turn.time >= moment.time, turn.prompt_index)
        spawns |= dict.fromkeys(turn.subagents, spawn)
    for span in parent.outline.spans:
        if span.subagents:
            prompt_index = parent.turn_reader.surviving_prompt(span)
            spawn = _Spawn(span.start >= moment.position, prompt_index)
            spawns |= dict.fromkeys(span.subagents, spawn)
    return spawns


def add_work_of(child: Child, evidence: Evidence, top: OwnEvidence, taken_back: TakenBack) -> None:
    """Add a subagent's clues and commands to the evidence of the session at the top."""
    own, subagent = child
    turns = own.turns_since(START)
    pairs = own.pairs_of(turns, START)
    found = ClueReader(own.workspace, turns, pairs, taken_back, subagent).read()
    evidence.warnings += own.points.warnings

    a_file_there = top.workspace.resolve(f"{own.workspace.cwd}/file")
    if not top.workspace.is_private(a_file_there):
        evidence.commands += [c for c in found.commands if c.time >= subagent.since_time]
        evidence.commands.sort(key=lambda command: command.time)
        known_turns = {turn.prompt_id for turn in evidence.turns}
        evidence.turns += [turn for turn in found.turns if turn.prompt_id not in known_turns]

    for own_path, clues in found.clues.items():
        path = top.workspace.resolve(own_path)  # a fork may have moved since the subagent ran
        known = evidence.clues.setdefault(path, [])
        # A subagent that resumes another begins with a copy of its log.
        ids = {clue.id for clue in known if clue.id}
        known += [clue for clue in clues if clue.id not in ids]
        known.sort(key=lambda clue: clue.time)
        evidence.recorded_paths.setdefault(path, path)
