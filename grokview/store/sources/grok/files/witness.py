"""The evidence about files that a grok session holds, with that of its subagents and its parent."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from grokview.store.disk.stamps import Stamp
from grokview.store.model.evidence import (
    NOW,
    START,
    Clue,
    Evidence,
    Moment,
    Rewound,
    edits_of_revert,
)
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.reverts import Revert
from grokview.store.sources.grok.files.borrowed import borrow_pairs
from grokview.store.sources.grok.files.checkpointing import GrokCheckpointing
from grokview.store.sources.grok.files.clues import ClueReader, is_standing_without_snapshots
from grokview.store.sources.grok.files.earlier import EarlierClues
from grokview.store.sources.grok.files.inherited import Inherited
from grokview.store.sources.grok.files.own_evidence import OwnEvidence
from grokview.store.sources.grok.files.pairs import MatchedPairs
from grokview.store.sources.grok.files.rewound import read_rewound
from grokview.store.sources.grok.files.subagents import SubagentSearch, add_work_of
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.reverts import reverts_around, reverts_by_path
from grokview.store.sources.grok.taken_back import TakenBack


@dataclass(kw_only=True)
class GrokEvidence(Evidence):
    pairs: MatchedPairs  # the session's own, which a rewind has to take out of its points
    stamps: dict[str, Stamp | None]  # of every file that was read


class GrokWitness(OwnEvidence):
    is_alone = False  # other sessions' reverts are left out, for a caller that asks those too

    @cached_property
    def checkpointing(self) -> GrokCheckpointing:
        return GrokCheckpointing(self.stored.session)

    def moment_at(self, offset: int) -> Moment:
        """Return the moment of a line of the log: a prompt, or a rewind marker."""
        times = [branch.time_ms for branch in self.outline.branches if branch.offset == offset]
        times += [span.time_ms for span in self.spans_since(offset) if span.time_ms]
        return Moment(offset, times[0] / 1000 if times else math.inf)

    def moment_before(self, prompt_index: int) -> Moment:
        prompts = self.outline.prompts()
        return self.moment_at(prompts[prompt_index].start) if prompt_index < len(prompts) else NOW

    def next_prompt_time(self, moment: Moment) -> float:
        later = (s for s in self.outline.spans if s.start > moment.position and s.is_prompt)
        return next((span.time_ms / 1000 for span in later), math.inf)

    def since(self, moment: Moment, progress: Progress = unreported) -> GrokEvidence:
        turns = self.turns_since(moment, progress)
        pairs = self.pairs_of(turns, moment)
        borrow_pairs(self, turns, pairs)
        found = ClueReader(self.workspace, turns, pairs, self.taken_back, subagent=None).read()
        evidence = GrokEvidence(
            clues=found.clues,
            recorded_paths=found.recorded_paths,
            commands=found.commands,
            warnings=list(self.points.warnings),
            turns=found.turns,
            taken_back=self.taken_back.edits,
            pairs=pairs,
            stamps=dict(self.stored.stamps),
        )
        for child in SubagentSearch(self, progress, evidence.warnings).since(moment):
            add_work_of(child, evidence, self, self.taken_back)
            evidence.stamps |= child.own.stored.stamps
        return evidence

    def before(self, moment: Moment, with_taken_back: bool) -> EarlierClues:
        # The session's own snapshots are read later, and only for the files that are asked for.
        logged_clues: dict[str, list[Clue]] = defaultdict(list)
        for turn in self.editing_turns_before(moment, with_snapshots_too=with_taken_back):
            was_live = turn.abandoned_at is None or turn.abandoned_at >= moment.time
            for logged in turn.edits:
                is_standing = is_standing_without_snapshots(turn, logged, self.taken_back)
                if logged.time < moment.time and (is_standing or (with_taken_back and was_live)):
                    path = self.workspace.resolve(logged.path_in(self.workspace))
                    logged_clues[path].append(logged.as_edit(turn.prompt_index))

        by_subagents = Evidence()
        taken_back = TakenBack() if with_taken_back else self.taken_back
        for child in SubagentSearch(self).since(START):
            if child.own.stored.session.created_at < moment.time:
                add_work_of(child, by_subagents, self, taken_back)
        for path, clues in by_subagents.clues.items():
            logged_clues[path] += [clue for clue in clues if clue.time < moment.time]

        for path, reverts in self.reverts().items():
            for revert in reverts:
                if revert.move is None:
                    logged_clues[path] += edits_of_revert(revert, 0.0, moment.time)

        found = {path: clues for path, clues in logged_clues.items() if clues}
        return EarlierClues(self.workspace, self.points, moment, found)

    def rewound(self) -> Rewound:
        return read_rewound(self)

    def reverts(self) -> Mapping[str, list[Revert]]:
        return self._reverts

    @cached_property
    def _reverts(self) -> dict[str, list[Revert]]:
        records = reverts_around(self.stored.directory, self.workspace, self.is_alone)
        return reverts_by_path(records, self.workspace, self.taken_back.edits)

    def for_fork(self, lineage: list[Span] | None, moment: Moment) -> Inherited:
        """Return what a fork at a moment has to be told, if its log holds only `lineage`."""
        turns = [turn for turn in self.inherited.turns if turn.time < moment.time]
        if lineage is not None:
            kept = {span.position for span in lineage}
            for span in self.outline.spans:
                if span.start < moment.position and span.position not in kept:
                    turns.append(self.turn_reader.read(span))
        return Inherited(
            former_cwds=list(self.workspace.former_cwds),
            turns=[turn for turn in turns if turn.has_work],
        )
