"""The evidence about files that a grok session holds, with that of its subagents and its parent."""

import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grokview.store.disk.stamps import Stamp
from grokview.store.model.errors import StoreError
from grokview.store.model.evidence import NOW, START, Clue, Edit, Evidence, Moment
from grokview.store.model.progress import Progress, unreported
from grokview.store.sources.grok.files.clues import (
    ClueReader,
    Subagent,
    is_standing_without_snapshots,
    is_taken_back,
)
from grokview.store.sources.grok.files.earlier import EarlierClues
from grokview.store.sources.grok.files.inherited import Inherited, read_inherited
from grokview.store.sources.grok.files.pairs import MatchedPairs
from grokview.store.sources.grok.files.turns import LoggedTurn, TurnReader
from grokview.store.sources.grok.files.workspace import workspace_of
from grokview.store.sources.grok.layout import POINTS
from grokview.store.sources.grok.listing import relative_of, subagent_ids
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.taken_back import TakenBack, read_taken_back


@dataclass
class GrokEvidence(Evidence):
    pairs: MatchedPairs | None = (
        None  # the session's own, which a rewind has to take out of its points
    )
    stamps: dict[str, Stamp | None] = field(default_factory=dict)  # of every file that was read


class _Spawn(NamedTuple):
    is_in_period: bool
    prompt_index: int | None


class GrokWitness:
    def __init__(self, records: SessionFiles) -> None:
        self.records = records
        self.workspace = workspace_of(records.session)
        self._outline = records.outline

    @cached_property
    def points(self) -> Points:
        return Points(self.records.directory / POINTS, self._outline, self._outline.surviving())

    @cached_property
    def taken_back(self) -> TakenBack:
        return read_taken_back(self.records.directory)

    @cached_property
    def _inherited(self) -> Inherited:
        return read_inherited(self.records.directory)

    @cached_property
    def _reader(self) -> TurnReader:
        return TurnReader(self.records, self.points)

    def moment_at(self, offset: int) -> Moment:
        """Return the moment of a line of the log: a prompt, or a rewind marker."""
        times = [branch.time_ms for branch in self._outline.branches if branch.offset == offset]
        times += [s.time_ms for s in self._outline.spans if s.start >= offset and s.time_ms]
        return Moment(offset, times[0] / 1000 if times else math.inf)

    def moment_before(self, prompt_index: int) -> Moment:
        prompts = self._outline.prompts()
        return self.moment_at(prompts[prompt_index].start) if prompt_index < len(prompts) else NOW

    def next_prompt_time(self, moment: Moment) -> float:
        later = (s for s in self._outline.spans if s.start > moment.position and s.is_prompt)
        return next((span.time_ms / 1000 for span in later), math.inf)

    def since(self, moment: Moment, progress: Progress = unreported) -> GrokEvidence:
        evidence = self._own_evidence(moment, self.taken_back, None, progress)
        for child, subagent in self._subagents(moment, evidence.warnings, progress):
            self._add_subagents(evidence, child, subagent, self.taken_back)
        return evidence

    def _turns(self, moment: Moment, progress: Progress) -> list[LoggedTurn]:
        spans = [span for span in self._outline.spans if span.start >= moment.position]
        turns = []
        for done, span in enumerate(spans):
            progress(done / len(spans))
            turns.append(self._reader.read(span))
        for turn in self._inherited.turns:
            if turn.time >= moment.time:
                place = sum(known.time <= turn.time for known in turns)
                turns.insert(place, turn)
        return turns

    def _own_evidence(
        self, moment: Moment, taken_back: TakenBack, subagent: Subagent | None, progress: Progress
    ) -> GrokEvidence:
        turns = self._turns(moment, progress)
        by_key = {turn.key: turn for turn in turns}
        pairs = MatchedPairs(self.workspace)
        pairs.load(self.points, by_key, moment.position)
        if subagent is None:
            self._borrow_pairs(pairs, by_key)
        found = ClueReader(self.workspace, turns, pairs, taken_back, subagent).read()
        return GrokEvidence(
            clues=found.clues,
            recorded_paths=found.recorded_paths,
            commands=found.commands,
            warnings=list(self.points.warnings),
            pairs=pairs,
            stamps=dict(self.records.stamps),
        )

    def _borrow_pairs(self, pairs: MatchedPairs, turns: dict[str, LoggedTurn]) -> None:
        """grok's own forks get no points, so their first turns' snapshots are the parent's."""
        session = self.records.session
        with_points = {point.owner.key for point in self.points.all if point.owner}
        with_points |= {pair.turn.key for pair in pairs.all}
        wanted = {
            key: turn
            for key, turn in turns.items()
            if turn.time < session.created_at
            and key not in with_points
            and any(is_standing_without_snapshots(turn, e, self.taken_back) for e in turn.edits)
            and not any(is_taken_back(edit, self.taken_back) for edit in turn.edits)
        }
        seen = {session.id}
        while wanted and session.parent_id and session.parent_id not in seen:
            seen.add(session.parent_id)
            parent = relative_of(session, session.parent_id)
            if parent is None:
                return
            session = parent
            with contextlib.suppress(StoreError, OSError):  # then the log has to do
                points = GrokWitness(SessionFiles(parent)).points
                for point in points.all:
                    if point.owner and (turn := wanted.pop(point.owner.key, None)):
                        for step in points.steps(point):
                            if step.end <= (turn.end or self.records.session.created_at):
                                pairs.add(step, turn)

    def _spawns(self, moment: Moment) -> dict[str, _Spawn]:
        spawns = dict.fromkeys(subagent_ids(self.records.directory), _Spawn(False, None))
        for turn in self._inherited.turns:
            spawn = _Spawn(turn.time >= moment.time, turn.prompt_index)
            spawns |= dict.fromkeys(turn.subagents, spawn)
        for span in self._outline.spans:
            if span.subagents:
                spawn = _Spawn(span.start >= moment.position, self._reader.surviving_prompt(span))
                spawns |= dict.fromkeys(span.subagents, spawn)
        return spawns

    def _subagents(
        self, moment: Moment, warnings: list[str], progress: Progress
    ) -> Iterator[tuple["GrokWitness", Subagent]]:
        """Yield the subagents, at any depth, that may have worked after a moment."""
        seen = {self.records.session.id}
        parents: list[tuple[GrokWitness, Moment, Subagent | None]] = [(self, moment, None)]
        for parent, parent_moment, above in parents:
            for child_id, spawn in parent._spawns(parent_moment).items():
                if child_id in seen:
                    continue
                seen.add(child_id)
                child = relative_of(parent.records.session, child_id)
                if child is None and spawn.is_in_period:
                    warnings.append(f"Subagent {child_id} is gone, so its edits are unknown.")
                # One that began earlier may have gone on working in the background.
                if child is None or not (spawn.is_in_period or child.updated_at >= moment.time):
                    continue
                progress(1.0)
                witness = GrokWitness(SessionFiles(child))
                began_too_early = spawn.is_in_period and child.created_at < moment.time
                works_here = self.workspace.resolve(f"{child.cwd}/") == self.workspace.directory
                subagent = Subagent(
                    id=child_id,
                    since_time=0.0 if began_too_early else moment.time,
                    prompt_index=above.prompt_index if above else spawn.prompt_index,
                    has_true_last_snapshots=works_here,
                    parent_workspace=self.workspace,
                )
                yield witness, subagent
                parents.append((witness, START if spawn.is_in_period else NOW, subagent))

    def _add_subagents(
        self,
        evidence: GrokEvidence,
        child: "GrokWitness",
        subagent: Subagent,
        taken_back: TakenBack,
    ) -> None:
        found = child._own_evidence(START, taken_back, subagent, unreported)
        evidence.stamps |= found.stamps
        evidence.warnings += found.warnings
        if not self.workspace.is_private(self.workspace.resolve(f"{child.workspace.cwd}/file")):
            evidence.commands += [c for c in found.commands if c.time >= subagent.since_time]
            evidence.commands.sort(key=lambda command: command.time)
        for own_path, clues in found.clues.items():
            path = self.workspace.resolve(own_path)  # a fork may have moved since the subagent ran
            known = evidence.clues.setdefault(path, [])
            # A subagent that resumes another begins with a copy of its log.
            ids = {clue.id for clue in known if clue.id}
            known += [clue for clue in clues if clue.id not in ids]
            known.sort(key=lambda clue: clue.time)
            evidence.recorded_paths.setdefault(path, path)

    def before(self, moment: Moment, with_taken_back: bool) -> EarlierClues:
        others: dict[str, list[Clue]] = defaultdict(list)
        for turn in self._turns_before(moment, all_of_them=with_taken_back):
            was_live = turn.abandoned_at is None or turn.abandoned_at >= moment.time
            for logged in turn.edits:
                is_standing = is_standing_without_snapshots(turn, logged, self.taken_back)
                if logged.time < moment.time and (is_standing or (with_taken_back and was_live)):
                    path = self.workspace.resolve(logged.path_in(self.workspace))
                    others[path].append(logged.as_edit(turn.prompt_index))
        by_subagents = GrokEvidence()
        taken_back = TakenBack() if with_taken_back else self.taken_back
        for child, subagent in self._subagents(START, [], unreported):
            if child.records.session.created_at < moment.time:
                self._add_subagents(by_subagents, child, subagent, taken_back)
        for path, clues in by_subagents.clues.items():
            others[path] += [clue for clue in clues if clue.time < moment.time]
        found = {path: clues for path, clues in others.items() if clues}
        return EarlierClues(self.workspace, self.points, moment, found)

    def _turns_before(self, moment: Moment, all_of_them: bool) -> Iterator[LoggedTurn]:
        """Yield the turns that edited files, or only those that have no snapshots to tell of it."""
        with_snapshots = {p.owner.position for p in self.points.all if p.owner and p.paths}
        for span in self._outline.spans:
            is_wanted = all_of_them or span.position not in with_snapshots
            if span.start < moment.position and span.edits and is_wanted:
                yield self._reader.read(span)
        yield from (turn for turn in self._inherited.turns if turn.time < moment.time)

    def edit_counts(self, progress: Progress) -> Mapping[str, int]:
        """It reads no snapshot of the session's own, since those can run to gigabytes."""
        counts: Counter[str] = Counter()
        folded = self.points.folded_calls()
        for turn in self._turns(START, progress):
            for logged in turn.edits:
                is_standing = is_standing_without_snapshots(turn, logged, self.taken_back)
                if logged.is_finished and (is_standing or logged.call in folded):
                    counts[logged.path_in(self.workspace)] += 1
        by_subagents = GrokEvidence()
        for child, subagent in self._subagents(START, [], progress):
            self._add_subagents(by_subagents, child, subagent, self.taken_back)
        for path, clues in by_subagents.clues.items():
            counts.update(path for clue in clues if isinstance(clue, Edit))
        return counts

    def for_fork(self, lineage: list[Span] | None, moment: Moment) -> Inherited:
        """Return what a fork at a moment has to be told, if its log holds only `lineage`."""
        turns = [turn for turn in self._inherited.turns if turn.time < moment.time]
        if lineage is not None:
            kept = {span.position for span in lineage}
            for span in self._outline.spans:
                if span.start < moment.position and span.position not in kept:
                    turns.append(self._reader.read(span))
        return Inherited(
            former_cwds=list(self.workspace.former_cwds),
            turns=[turn for turn in turns if turn.edits or turn.commands or turn.subagents],
        )
