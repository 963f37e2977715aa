"""What rewinds have done to a session: the turns that they abandoned, the edits they took back."""

import math
from collections import defaultdict

from grokview.store.model.evidence import START, AbandonedTurn, Rewound
from grokview.store.sources.grok.files.clues import is_standing_without_snapshots, is_taken_back
from grokview.store.sources.grok.files.own_evidence import OwnEvidence
from grokview.store.sources.grok.files.subagents import SubagentSearch


def read_rewound(own: OwnEvidence) -> Rewound:
    return Rewound(_abandoned_turns(own), _taken_back_edits(own))


def _abandoned_turns(own: OwnEvidence) -> list[AbandonedTurn]:
    prompts = [span for span in own.outline.spans if span.is_prompt]
    inherited = own.inherited.turns
    starts = [span.time_ms / 1000 for span in prompts] + [turn.time for turn in inherited]

    def end_of(start: float) -> float:
        return min((later for later in starts if later > start), default=math.inf)

    turns = [AbandonedTurn(turn.time, end_of(turn.time), turn.prompt_index) for turn in inherited]
    for span in prompts:
        if span.branch is not None:
            start = span.time_ms / 1000
            counts_under = own.turn_reader.surviving_prompt(span)
            turns.append(AbandonedTurn(start, end_of(start), counts_under, span.start))
    return turns


def _taken_back_edits(own: OwnEvidence) -> dict[str, dict[str, float]]:
    taken_back = own.taken_back
    if not taken_back.edits and not own.outline.branches:
        return {}
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for turn in own.turns_since(START):
        for edit in turn.edits:
            if not is_standing_without_snapshots(turn, edit, taken_back):
                found[own.workspace.resolve(edit.path_in(own.workspace))][edit.id] = edit.time
    for child, _ in SubagentSearch(own).since(START):
        for turn in child.turns_since(START):
            for edit in turn.edits:
                if is_taken_back(edit, taken_back):
                    path = child.workspace.resolve(edit.path_in(child.workspace))
                    found[own.workspace.resolve(path)][edit.id] = edit.time
    return dict(found)
