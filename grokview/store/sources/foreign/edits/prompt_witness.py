"""Another tool's evidence about files, read a prompt at a time."""

import math
from bisect import bisect_right
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from grokview.store.model.evidence import Evidence
from grokview.store.model.prompt_evidence import PromptEvidence
from grokview.store.sources.foreign.conversation import ForeignConversation
from grokview.store.sources.foreign.edits.abandoned import Aftermath, after_rewinds
from grokview.store.sources.foreign.edits.session_work import SessionWork, WorkSource
from grokview.store.sources.foreign.edits.witness import ForeignWitness
from grokview.store.sources.foreign.edits.work import Work, edits_among
from grokview.store.sources.foreign.spans import Span


class _Spawn(NamedTuple):
    """A subagent of a surviving turn. Its work may go on into the time of later prompts."""

    session_id: str
    prompt_index: int


class ForeignPromptWitness:
    """A prompt's time runs up to the next prompt. The first one's begins with the session."""

    def __init__(self, conversation: ForeignConversation, source: WorkSource) -> None:
        # Copies, since an open conversation goes on adding to its spans.
        layout = conversation.layout
        self.prompts = layout.prompts()
        self.abandoned = {span for branch in layout.branches for span in branch.spans}
        self._spans = self._by_prompt([*layout.surviving, *self.abandoned])
        self._starts = list(accumulate((span.time_ms / 1000 for span in self.prompts), max))
        self._work = SessionWork(conversation.reader, source)
        self._is_damaged = bool(conversation.reader.warnings(is_running=True))
        self.workspace = self._work.workspace
        self.top = self.workspace.checkout or self.workspace.root
        self.prompt_count = len(self.prompts)
        is_open = any(span.end is None for span in self.prompts[-1:])
        self.is_mid_turn = is_open and conversation.is_running
        self.witness = ForeignWitness(self)

    def _by_prompt(self, spans: list[Span]) -> list[list[Span]]:
        """Return the spans of each prompt's time. Without a prompt, all are in one list."""
        later_prompts = set(self.prompts[1:])
        groups: list[list[Span]] = [[]]
        for span in sorted(spans, key=lambda span: span.position):
            if span in later_prompts:
                groups.append([])
            groups[-1].append(span)
        return groups

    def prompt_id(self, prompt_index: int) -> str:
        return ""  # only checkpoints ask for it

    def during(self, prompt_index: int) -> PromptEvidence:
        evidence, subagent_ids = self.evidence_during(prompt_index)
        start = self._starts[prompt_index]
        end = min(self._starts[prompt_index + 1 : prompt_index + 2], default=math.inf)
        others = (span.time_ms / 1000 for span in self._abandoned_during(prompt_index))
        turn_end = min([end, *(time for time in others if time > start)])
        return PromptEvidence(evidence, "", start, turn_end, end, subagent_ids)

    def evidence_during(self, prompt_index: int) -> tuple[Evidence, dict[str, str]]:
        """Return it with the subagent behind each call that one made."""
        work = Work()
        for span in self._spans[prompt_index]:
            if span not in self.abandoned:
                work.add(_numbered(self._work.of_span(span), prompt_index))
        for left in self.aftermath(prompt_index).standing:
            commands = [command._replace(abandoned=True) for command in left.commands]
            work.add(replace(left, commands=commands))
        for spawn in self._at_work[prompt_index]:
            work.add(_numbered(self._part_of(spawn, prompt_index), spawn.prompt_index))
        if self._is_damaged:
            work.warnings.append("Some records cannot be read, so an edit may be missing.")
        clues = {path: clues for path, clues in work.clues.items() if edits_among(clues)}
        commands = sorted(work.commands, key=lambda command: command.time)
        return Evidence(clues, work.recorded_paths, commands, work.warnings), work.subagent_ids

    # Abandoned turns

    def _abandoned_during(self, prompt_index: int) -> list[Span]:
        return [span for span in self._spans[prompt_index] if span in self.abandoned]

    def aftermath(self, prompt_index: int) -> Aftermath:
        """Return what became of the edits of the turns that were abandoned in a prompt's time."""
        turns = list(map(self.with_subagents, self._abandoned_during(prompt_index)))
        following = Work()
        if turns and prompt_index + 1 < self.prompt_count:
            following = self.with_subagents(self.prompts[prompt_index + 1])
        return after_rewinds(turns, following)

    def with_subagents(self, span: Span) -> Work:
        """Return all that a turn did, whatever became of it."""
        work = Work()
        work.add(self._work.of_span(span))
        for session_id in span.subagent_ids:
            if self._spawners.get(session_id) is span:
                work.add(self._work.of_subagent(session_id))
        return work

    # Subagents

    @cached_property
    def _spawners(self) -> dict[str, Span]:
        """The first span to name each subagent. A later one only goes on with it."""
        found: dict[str, Span] = {}
        for spans in self._spans:
            for span in spans:
                for session_id in span.subagent_ids:
                    found.setdefault(session_id, span)
        return found

    def _spawns(self, prompt_index: int) -> list[_Spawn]:
        return [
            _Spawn(session_id, prompt_index)
            for span in self._spans[prompt_index]
            for session_id in dict.fromkeys(span.subagent_ids)
            if span not in self.abandoned and self._spawners.get(session_id) is span
        ]

    @cached_property
    def _at_work(self) -> list[list[_Spawn]]:
        """For each prompt, the subagents that may have worked in its time."""
        found: list[list[_Spawn]] = [[] for _ in self._spans]
        for first in range(len(self._spans)):
            for spawn in self._spawns(first):
                for index in range(first, self._prompt_at(math.inf, spawn) + 1):
                    found[index].append(spawn)
        return found

    def _prompt_at(self, time: float, spawn: _Spawn) -> int:
        """Return the prompt in whose time something of a subagent's falls."""
        session = self._work.subagent(spawn.session_id)
        last_written = session.updated_at if session else 0.0
        return max(spawn.prompt_index, bisect_right(self._starts, min(time, last_written)) - 1)

    def _part_of(self, spawn: _Spawn, prompt_index: int) -> Work:
        work = self._work.of_subagent(spawn.session_id)

        def is_now(time: float) -> bool:
            return self._prompt_at(time, spawn) == prompt_index

        return replace(
            work,
            clues={
                path: [c for c in clues if is_now(c.time)] for path, clues in work.clues.items()
            },
            commands=[command for command in work.commands if is_now(command.time)],
            warnings=work.warnings if prompt_index == spawn.prompt_index else [],
        )

    def last_prompt_of_work(self, prompt_index: int) -> int:
        last = prompt_index
        for spawn in self._spawns(prompt_index):
            for clues in self._work.of_subagent(spawn.session_id).clues.values():
                last = max(last, self._prompt_at(clues[-1].time, spawn))
        return last

    # Looking around

    def prompts_that_may_edit(self, path: str) -> list[int]:
        return self._editing

    @cached_property
    def _editing(self) -> list[int]:
        return [
            index
            for index, spans in enumerate(self._spans[: self.prompt_count])
            if self._at_work[index] or any(span.may_edit or span.subagent_ids for span in spans)
        ]

    def version(self, prompt_index: int) -> Hashable:
        spans = list(self._spans[prompt_index])
        if self._abandoned_during(prompt_index):
            spans += self.prompts[prompt_index + 1 : prompt_index + 2]
        own = [(span.position, span.size, span.revision, span in self.abandoned) for span in spans]
        ids = [session_id for span in spans for session_id in span.subagent_ids]
        return (*own, *map(self._work.version_of_subagent, ids))


def _numbered(work: Work, prompt_index: int) -> Work:
    numbered = {
        path: [replace(clue, prompt_index=prompt_index) for clue in clues]
        for path, clues in work.clues.items()
    }
    return replace(work, clues=numbered)
