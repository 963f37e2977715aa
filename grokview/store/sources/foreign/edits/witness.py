"""Another tool's evidence about files through a period, put together from that of its prompts."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import zip_longest
from typing import Protocol

from grokview.store.model.evidence import NOW, AbandonedTurn, Clue, Evidence, Moment, Rewound
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.reverts import Revert
from grokview.store.model.workspace import Workspace
from grokview.store.sources.foreign.edits.abandoned import Aftermath
from grokview.store.sources.foreign.spans import Span


class ByPrompt(Protocol):
    workspace: Workspace
    prompts: list[Span]
    abandoned: set[Span]

    def evidence_during(self, prompt_index: int) -> tuple[Evidence, dict[str, str]]: ...

    def aftermath(self, prompt_index: int) -> Aftermath: ...


class ForeignWitness:
    checkpointing = None

    def __init__(self, by_prompt: ByPrompt) -> None:
        self._by_prompt = by_prompt
        self._prompts = by_prompt.prompts
        self._count = max(1, len(self._prompts))  # a session may have edits and no prompt left
        self.workspace = by_prompt.workspace

    def moment_before(self, prompt_index: int) -> Moment:
        if prompt_index >= len(self._prompts):
            return NOW
        prompt = self._prompts[prompt_index]
        return Moment(prompt.position, prompt.time_ms / 1000)

    def next_prompt_time(self, moment: Moment) -> float:
        later = (span for span in self._prompts if span.position > moment.position)
        return next((span.time_ms / 1000 for span in later), math.inf)

    def _count_before(self, moment: Moment) -> int:
        return sum(1 for span in self._prompts if span.position < moment.position)

    def since(self, moment: Moment, progress: Progress = unreported) -> Evidence:
        return _joined(self._by_prompt, range(self._count_before(moment), self._count), progress)

    def before(self, moment: Moment, with_taken_back: bool) -> "_EarlierClues":
        return _EarlierClues(self._by_prompt, range(self._count_before(moment)))

    def rewound(self) -> Rewound:
        spans = sorted(self._by_prompt.abandoned, key=lambda span: span.position)
        # Only abandoned clues have no number, so each turn may reach up to the next of them.
        turns = [
            AbandonedTurn(span.time_ms / 1000, _start_of(following), None, span.position)
            for span, following in zip_longest(spans, spans[1:])
        ]
        edits: dict[str, dict[str, float]] = {}
        for index in range(self._count):
            for path, times in self._by_prompt.aftermath(index).taken_back.items():
                edits.setdefault(path, {}).update(times)
        return Rewound(turns, edits)

    def reverts(self) -> Mapping[str, list[Revert]]:
        return {}


def _start_of(span: Span | None) -> float:
    return span.time_ms / 1000 if span else math.inf


def _joined(by_prompt: ByPrompt, indexes: range, progress: Progress) -> Evidence:
    joined = Evidence()
    for done, index in enumerate(indexes):
        progress(done / len(indexes))
        evidence, _ = by_prompt.evidence_during(index)
        for path, clues in evidence.clues.items():
            joined.clues.setdefault(path, []).extend(clues)
        joined.recorded_paths.update(evidence.recorded_paths)
        joined.commands += evidence.commands
        joined.warnings += [one for one in evidence.warnings if one not in joined.warnings]
    return joined


class _EarlierClues:
    def __init__(self, by_prompt: ByPrompt, indexes: range) -> None:
        self._by_prompt = by_prompt
        self._indexes = indexes

    @cached_property
    def _clues(self) -> dict[str, list[Clue]]:
        return _joined(self._by_prompt, self._indexes, unreported).clues

    def paths(self) -> Iterable[str]:
        return self._clues

    def clues(self, path: str) -> list[Clue]:
        return self._clues.get(path, [])
