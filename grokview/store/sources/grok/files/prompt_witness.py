"""A grok session's evidence about files, read a prompt at a time."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from grokview.store.disk.paths import is_within
from grokview.store.disk.stamps import stamp
from grokview.store.disk.values import as_str, read_object
from grokview.store.model.evidence import Evidence, Sighting
from grokview.store.model.prompt_evidence import PromptEvidence, SavedCopies
from grokview.store.sources.grok.files.clues import ClueReader
from grokview.store.sources.grok.files.prompt_pairs import PromptPairs
from grokview.store.sources.grok.files.prompt_subagents import Spawn, Subagents, add_part_of
from grokview.store.sources.grok.files.turns import LoggedTurn
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.layout import LOG, POINTS, SUMMARY
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.taken_back import TakenBack

# A turn's point and its last checkpoint may be written after its last line of the log.
_UNSETTLED_PROMPTS = 2


class GrokPromptWitness:
    """A prompt's time runs up to the next prompt. The first one's begins with the session."""

    def __init__(self, stored: SessionFiles, saved: SavedCopies) -> None:
        self.witness = GrokWitness(stored)
        self._stored = stored
        self._saved = saved
        # Copies, since an open conversation goes on adding to its outline.
        self._prompts = stored.outline.prompts()
        self._spans = list(stored.outline.spans)
        self.prompt_count = len(self._prompts)
        self.is_mid_turn = any(span.is_open for span in self._prompts[-1:])
        self._starts = list(accumulate([span.time_ms / 1000 for span in self._prompts], max))
        self._subagents = Subagents(self.witness)
        workspace = self.witness.workspace
        if workspace.why_unusable():
            workspace.root = self._recorded_top()
        self.top = workspace.checkout or workspace.root

    def _recorded_top(self) -> str:
        workspace = self.witness.workspace
        summary = read_object(self._stored.directory / SUMMARY) or {}
        recorded = as_str(summary.get("git_root_dir"))
        top = workspace.resolve(recorded)
        return top if recorded and is_within(workspace.directory, top) else workspace.directory

    @cached_property
    def _pairs(self) -> PromptPairs:
        return PromptPairs(self.witness, self._saved)

    def _spans_of(self, prompt_index: int) -> list[Span]:
        following = self._prompts[prompt_index + 1 : prompt_index + 2]
        first = self._prompts[prompt_index].position if prompt_index else 0
        return self._spans[first : following[0].position if following else None]

    def _prompt_around(self, span: Span) -> int:
        begun = bisect_right(self._prompts, span.position, key=lambda prompt: prompt.position)
        return max(0, begun - 1)

    def _prompt_at(self, time: float) -> int:
        return max(0, bisect_right(self._starts, time) - 1)

    @cached_property
    def _inherited(self) -> dict[int, list[LoggedTurn]]:
        """The abandoned turns that a fork's log leaves out, by the prompt that they followed."""
        found = defaultdict(list)
        for turn in self.witness.inherited.turns:
            found[self._prompt_at(turn.time)].append(replace(turn, prompt_index=None))
        return found

    @cached_property
    def _spawns(self) -> dict[int, list[Spawn]]:
        found = defaultdict(list)
        for span in self._spans:
            for child in span.subagents:
                index = self._prompt_around(span)
                is_abandoned = span.branch is not None
                found[index].append(Spawn(child, index, is_abandoned, child in span.outcomes))
        for index, turns in self._inherited.items():
            for child in (child for turn in turns for child in turn.subagents):
                found[index].append(Spawn(child, index, is_abandoned=True, has_ended=True))
        return found

    @cached_property
    def _at_work(self) -> dict[int, list[Spawn]]:
        """The subagents that may have worked during each prompt."""
        found = defaultdict(list)
        for _, spawns in sorted(self._spawns.items()):
            for spawn in spawns:
                for index in range(spawn.during, self._last_prompt_of(spawn) + 1):
                    found[index].append(spawn)
        return found

    def _last_prompt_of(self, spawn: Spawn) -> int:
        return max(spawn.during, self._prompt_at(self._subagents.last_active(spawn)))

    def last_prompt_of_work(self, prompt_index: int) -> int:
        return max([prompt_index, *map(self._last_prompt_of, self._spawns.get(prompt_index, []))])

    def prompt_id(self, prompt_index: int) -> str:
        if prompt_index >= self.prompt_count:
            return ""
        prompt = self._prompts[prompt_index]
        return prompt.prompt_id or self.witness.turn_reader.read(prompt).prompt_id

    def during(self, prompt_index: int) -> PromptEvidence:
        start = self._starts[prompt_index] if prompt_index else 0.0
        is_last = prompt_index == self.prompt_count - 1
        end = math.inf if is_last else self._starts[prompt_index + 1]
        turn, turns = self._turns(prompt_index)
        evidence = self._own_evidence(prompt_index, turn, turns)
        later = [other.time for other in turns if other.time > turn.time]
        found = PromptEvidence(evidence, turn.prompt_id, turn.time, min([end, *later]), end)
        if len(turns) > 1:
            found.taken_back = self.witness.taken_back.edits
        for spawn in self._at_work.get(prompt_index, []):
            work = self._subagents.work_of(spawn)
            add_part_of(work, evidence, start, end)
            found.subagent_ids = work.subagent_ids | found.subagent_ids
        return found

    def _turns(self, prompt_index: int) -> tuple[LoggedTurn, list[LoggedTurn]]:
        """Return a prompt's own turn, and every turn of its time in the order in which they ran."""
        reader = self.witness.turn_reader
        prompt = self._prompts[prompt_index]
        own = reader.read(prompt)
        turns = []
        for span in self._spans_of(prompt_index):
            turn = own if span is prompt else reader.read(span)
            if span.branch is not None:
                turn.prompt_index = None
            if span.kind == "command":
                turn.commands = []  # the user ran it
            turns.append(turn)
        if inherited := self._inherited.get(prompt_index):
            turns = sorted([*turns, *inherited], key=lambda turn: turn.time)
        return own, turns

    def _own_evidence(
        self, prompt_index: int, own: LoggedTurn, turns: list[LoggedTurn]
    ) -> Evidence:
        pairs = self._pairs.of(self._prompts[prompt_index], own, turns)
        reader = ClueReader(self.witness.workspace, turns, pairs, self._abandoned_taken_back(turns))
        evidence = reader.read()
        for path, clues in evidence.clues.items():
            evidence.clues[path] = [
                clue for clue in clues if not isinstance(clue, Sighting) or self._is_true(clue, own)
            ]
        evidence.warnings += [*self.witness.points.warnings, *self._damage(prompt_index)]
        return evidence

    def _abandoned_taken_back(self, turns: list[LoggedTurn]) -> TakenBack:
        """A surviving turn's edits are history, whatever has become of them."""
        ids = {
            known
            for turn in turns
            if turn.abandoned_at is not None
            for edit in turn.edits
            for known in (edit.id, edit.call)
        }
        if not ids:
            return TakenBack()
        taken_back = self.witness.taken_back
        return replace(taken_back, edits=taken_back.edits & ids)

    def _is_true(self, sighting: Sighting, turn: LoggedTurn) -> bool:
        session = self._stored.session
        if session.is_subagent:
            # grok reads a subagent's last snapshots from its parent's directory.
            return not turn.edits or sighting.time <= turn.edits[-1].time
        # A rewind of the parent may have stretched a pair over turns that the fork never had.
        is_copy = session.parent_id is not None and turn.time < session.created_at
        return not is_copy or sighting.time <= session.created_at

    def _damage(self, prompt_index: int) -> list[str]:
        prompt = self._prompts[prompt_index]
        if self._stored.outline is not self._stored.index.outline:
            return [f"{LOG} is missing or empty, so only the snapshots tell what changed."]
        if any(
            prompt.start <= line.offset < prompt.end for line in self._stored.index.state.damage
        ):
            return [f"The log of #{prompt_index} is damaged, so an edit may be missing."]
        return []

    @cached_property
    def _editing(self) -> dict[str | None, list[int]]:
        """The prompts whose points name each file. Under None, those that may edit any."""
        found: dict[str | None, list[int]] = defaultdict(list)
        resolve = self.witness.workspace.resolve
        for index, prompt in enumerate(self._prompts):
            points = self.witness.points.owned_by(prompt)
            paths = {resolve(path) for point in points for path in point.paths}
            for path in paths:
                found[path].append(index)
            has_other_edits = any(s.edits for s in self._spans_of(index) if s is not prompt)
            has_other_work = index in self._at_work or index in self._inherited
            if has_other_edits or has_other_work or (prompt.edits and not paths):
                found[None].append(index)
        return found

    def prompts_that_may_edit(self, path: str) -> list[int]:
        found = {*self._editing.get(path, []), *self._editing.get(None, [])}
        if not is_within(path, self.witness.workspace.directory):  # grok may take no snapshot
            found.update(index for index, prompt in enumerate(self._prompts) if prompt.edits)
        return sorted(found)

    def version(self, prompt_index: int) -> Hashable:
        prompt = self._prompts[prompt_index]
        parts: list[Hashable] = [prompt.key, prompt.start, prompt.end, len(prompt.late)]
        for spawn in self._spawns.get(prompt_index, []):
            session = None if spawn.has_ended else self._subagents.session_of(spawn)
            parts.append(stamp(session.directory / LOG) if session else None)
        if prompt_index >= self.prompt_count - _UNSETTLED_PROMPTS:
            parts += [
                self._spans[-1].end,
                self._stored.stamps[str(self._stored.directory / POINTS)],
            ]
        return tuple(parts)
