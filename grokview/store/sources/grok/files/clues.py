"""Puts one session's logged edits and snapshots in order, as clues for each file."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.model.evidence import Clue, Edit, Evidence, Sighting
from grokview.store.model.workspace import Workspace
from grokview.store.sources.grok.files.logged_edits import LoggedEdit
from grokview.store.sources.grok.files.pairs import MatchedPair, MatchedPairs
from grokview.store.sources.grok.files.turns import LoggedTurn
from grokview.store.sources.grok.taken_back import TakenBack


class Subagent(NamedTuple):
    """How to read a subagent's records on behalf of its parent."""

    id: str
    since_time: float
    prompt_index: int | None  # the parent's prompt that started it
    # grok reads a subagent's last snapshots from the parent's directory, whatever its own is.
    has_true_last_snapshots: bool
    parent_workspace: Workspace


class _Place(NamedTuple):
    """Where a clue belongs. The log's order is surer than any clock."""

    turn: int
    edit: int
    side: int  # a snapshot comes just before an edit (-1) or just after one (1)


@dataclass
class ClueReader:
    workspace: Workspace
    turns: list[LoggedTurn]
    pairs: MatchedPairs
    taken_back: TakenBack
    subagent: Subagent | None = None
    _with_unmatched_edits: set[LoggedTurn] = field(default_factory=set)

    def read(self) -> Evidence:
        evidence = Evidence()
        placed: dict[str, list[tuple[_Place, Clue]]] = defaultdict(list)
        places: dict[int, _Place] = {}  # of each standing edit, by its identity
        for place, turn, logged in self._logged_edits():
            recorded_path = logged.path_in(self.workspace)
            path = self.workspace.resolve(recorded_path)
            pair = self._pair_for(path, turn, logged)
            if pair:
                pair.edits.append(logged)
            else:
                self._with_unmatched_edits.add(turn)
            if self._is_standing(turn, logged, pair):
                places[id(logged)] = place
                spelled = self.workspace.spelled_here(recorded_path)
                placed[path].append((place, replace(self._edit(turn, logged, pair), path=spelled)))
                evidence.recorded_paths.setdefault(path, recorded_path)
        turn_numbers = {turn: number for number, turn in enumerate(self.turns)}
        for pair in self.pairs.all:
            if pair.edits:
                clues = list(self._sightings(pair, places))
            else:
                turn_end = _Place(turn_numbers[pair.turn], len(pair.turn.edits), 0)
                clues = [(turn_end, edit) for edit in self._unlogged_edit(pair)]
            if clues:
                placed[pair.path] += clues
                evidence.recorded_paths.setdefault(pair.path, pair.snapshots.path)
        for path, clues in placed.items():
            clues.sort(key=lambda placed_clue: placed_clue[0])
            evidence.clues[path] = _with_rising_times([clue for _, clue in clues])
        evidence.commands = [command for turn in self.turns for command in turn.commands]
        since = self.subagent.since_time if self.subagent else 0.0
        evidence.turns = [turn.as_work(self._prompt_index(turn), since) for turn in self.turns]
        return evidence

    def _logged_edits(self) -> Iterator[tuple[_Place, LoggedTurn, LoggedEdit]]:
        for turn_number, turn in enumerate(self.turns):
            for edit_number, logged in enumerate(turn.edits):
                yield _Place(turn_number, edit_number, 0), turn, logged

    def _pair_for(self, path: str, turn: LoggedTurn, logged: LoggedEdit) -> MatchedPair | None:
        pair = self.pairs.of_its_own(path, turn, logged)
        if pair is None and not is_taken_back(logged, self.taken_back):
            return self.pairs.around(path, logged)
        return pair

    def _is_standing(self, turn: LoggedTurn, logged: LoggedEdit, pair: MatchedPair | None) -> bool:
        """Whether no rewind, of ours or of grok's, has taken the edit back."""
        if self.subagent:  # our rewinds leave a subagent's points as they are
            if logged.time < self.subagent.since_time or is_taken_back(logged, self.taken_back):
                return False
            return pair is None or self._pair_id(pair) not in self.taken_back.edits
        return pair is not None or is_standing_without_snapshots(turn, logged, self.taken_back)

    def _prompt_index(self, turn: LoggedTurn) -> int | None:
        return self.subagent.prompt_index if self.subagent else turn.prompt_index

    def _edit(self, turn: LoggedTurn, logged: LoggedEdit, pair: MatchedPair | None) -> Edit:
        edit = logged.as_edit(self._prompt_index(turn))
        if edit.fragment or pair is None or not pair.was_taken_for(logged):
            return edit
        if not _repeats_a_claim(pair):
            return replace(edit, before=_first_state(pair), creation=None)
        # `search_replace` does look before it writes, but takes an empty file for none.
        return replace(edit, creation="or_empty") if edit.creation == "unchecked" else edit

    def _sightings(
        self, pair: MatchedPair, places: dict[int, _Place]
    ) -> Iterator[tuple[_Place, Clue]]:
        """Yield each snapshot whose neighbouring edit still stands."""
        prompt_index = self._prompt_index(pair.turn)
        first = pair.edits[0]
        if id(first) in places and not _repeats_a_claim(pair):
            sighting = Sighting(
                _first_state(pair), min(pair.snapshots.start, first.time), prompt_index
            )
            yield places[id(first)]._replace(side=-1), sighting
        last = pair.edits[-1]
        if id(last) in places and (sighting_after := self._last_sighting(pair)):
            yield places[id(last)]._replace(side=1), sighting_after

    def _last_sighting(self, pair: MatchedPair) -> Sighting | None:
        sighting = last_sighting(
            pair.snapshots.after, pair.snapshots.end, self._prompt_index(pair.turn)
        )
        if self.subagent is None:
            return sighting
        sighting_id = f"{self.subagent.id}/{pair.snapshots.path}@{pair.snapshots.after_at}"
        if not self.subagent.has_true_last_snapshots or sighting_id in self.taken_back.edits:
            return None
        return replace(sighting, id=sighting_id)

    def _unlogged_edit(self, pair: MatchedPair) -> list[Edit]:
        """Return the edit that a pair tells of, where the log has none to go with it."""
        snapshots = pair.snapshots
        pair_id = self._pair_id(pair)
        if snapshots.before == snapshots.after or pair_id in self.taken_back.edits:
            return []
        if self.subagent and snapshots.start < self.subagent.since_time:
            return []
        last = self._last_sighting(pair)
        # The pair proves an edit only if the turn's log is complete, no command ran, and every
        # logged edit has a pair. Otherwise it may hide somebody else's change.
        turn = pair.turn
        is_alone = turn.is_whole and not turn.commands and turn not in self._with_unmatched_edits
        edit = Edit(
            snapshots.start,
            before=_first_state(pair),
            after=last.state if last else None,
            is_confirmed=is_alone and not snapshots.edit_ids and not pair.spans_turns,
            prompt_index=self._prompt_index(pair.turn),
            id=pair_id,
        )
        return [edit]

    def _pair_id(self, pair: MatchedPair) -> str:
        """A session's own pairs need none: they leave its points when they are taken back."""
        if self.subagent is None:
            return ""
        workspace = self.subagent.parent_workspace
        name = workspace.name_of(workspace.resolve(pair.path))
        return f"{self.subagent.id}/{name}@{pair.snapshots.start:.6f}"


def is_taken_back(logged: LoggedEdit, taken_back: TakenBack) -> bool:
    return logged.id in taken_back.edits or logged.call in taken_back.edits


def is_standing_without_snapshots(
    turn: LoggedTurn, logged: LoggedEdit, taken_back: TakenBack
) -> bool:
    """Whether an edit that has no pair is still in its file."""
    if is_taken_back(logged, taken_back):
        return False
    was_restored_by_grok = turn.had_snapshots and logged.takes_snapshots
    was_revived = logged.id in taken_back.revived or logged.call in taken_back.revived
    return was_revived or not was_restored_by_grok


def last_sighting(text: str | None, time: float, prompt_index: int | None) -> Sighting:
    """A turn's last snapshot is never lossy: grok leaves out a file that is not UTF-8."""
    return Sighting(ABSENT if text is None else FileState(text.encode()), time, prompt_index)


def _repeats_a_claim(pair: MatchedPair) -> bool:
    """Whether the first snapshot has no file only because the tool says that it made one."""
    first = pair.edits[0]
    return (
        pair.snapshots.before is None and first.creation is not None and pair.was_taken_for(first)
    )


def _first_state(pair: MatchedPair) -> FileState:
    text = pair.snapshots.before
    return ABSENT if text is None else FileState(text.encode(), may_be_lossy=True)


def _with_rising_times(clues: list[Clue]) -> list[Clue]:
    """So that sorting by time, to place a subagent's clues, keeps the order of these."""
    latest = 0.0
    rising: list[Clue] = []
    for clue in clues:
        latest = max(latest, clue.time)
        rising.append(clue if clue.time == latest else replace(clue, time=latest))
    return rising
