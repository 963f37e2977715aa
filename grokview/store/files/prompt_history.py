"""`PromptHistory`: each file's changes during one prompt, whatever has become of them since.

`FileHistory.since` follows a file up to now, which a write needs. This reads one prompt, and looks
beyond it only for a file whose records there do not hold its whole text.
"""

import math
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from grokview.store.disk.posix import birth_time
from grokview.store.disk.states import ABSENT, FileState, read_state
from grokview.store.files.claims import Past
from grokview.store.files.history import FileHistory
from grokview.store.files.lossy import has_lost_bytes
from grokview.store.files.trail import Change, trace
from grokview.store.files.versions import EarlierVersions, state_of
from grokview.store.model.evidence import Clue, Command, Edit, Fragment, Sighting
from grokview.store.model.prompt_evidence import PromptEvidence, PromptWitness

_CACHED_PROMPTS = 32
_FARTHEST_LOOK = 64  # prompts that are read on either side, for a file's whole text


@dataclass
class Chain:
    """One file's changes during one prompt."""

    changes: list[Change]
    is_lossy: bool = False  # U+FFFD may stand for bytes that the first edit found
    fragments: dict[str, Fragment] = field(default_factory=dict)  # by the id of each edit


class PromptHistory:
    def __init__(self, witness: PromptWitness) -> None:
        self.witness = witness
        self.files = FileHistory(witness.witness)
        self.workspace = self.files.workspace
        self.during = lru_cache(_CACHED_PROMPTS)(self._read)

    def _read(self, prompt_index: int) -> "PromptPeriod":
        return PromptPeriod(self, prompt_index, self.witness.during(prompt_index))

    def versions(self, prompt_index: int, time: float) -> EarlierVersions:
        """Return what the records before a prompt know of files, and git at a time."""
        return EarlierVersions(_EarlierClues(self, prompt_index), self.files.git, time)

    def earlier(self, prompt_index: int, path: str) -> Iterator["PromptPeriod"]:
        """Yield the earlier prompts that have clues about a file, the nearest first."""
        indexes = self.witness.prompts_that_may_edit(path)
        return self._with_clues(indexes[: bisect_left(indexes, prompt_index)][::-1], path)

    def later(self, prompt_index: int, path: str) -> Iterator["PromptPeriod"]:
        indexes = self.witness.prompts_that_may_edit(path)
        return self._with_clues(indexes[bisect_right(indexes, prompt_index) :], path)

    def _with_clues(self, indexes: list[int], path: str) -> Iterator["PromptPeriod"]:
        for index in indexes[:_FARTHEST_LOOK]:
            period = self.during(index)
            if period.clues(path):
                yield period


class _EarlierClues:
    """The clues from before a prompt, as `EarlierVersions` asks for them."""

    def __init__(self, history: PromptHistory, prompt_index: int) -> None:
        self._history = history
        self._prompt_index = prompt_index

    def paths(self) -> Iterable[str]:
        return ()

    def clues(self, path: str) -> list[Clue]:
        found: list[Clue] = []
        for period in self._history.earlier(self._prompt_index, path):
            found = period.clues(path) + found
            if any(_state_after(clue) for clue in found):
                break
        return found


class PromptPeriod:
    """The time from one prompt up to the next."""

    def __init__(self, history: PromptHistory, prompt_index: int, found: PromptEvidence) -> None:
        self.prompt_index = prompt_index
        self.turn_start = found.turn_start
        self.turn_end = found.turn_end
        self.subagent_ids = found.subagent_ids
        self._history = history
        self._evidence = found.evidence
        self._chains: dict[str, Chain] = {}
        self.unseen_commands: list[Command] = found.evidence.commands  # no record has their effects
        self.warnings = found.evidence.warnings

    @property
    def paths(self) -> list[str]:
        return [p for p in self._evidence.clues if not self._history.workspace.is_private(p)]

    def clues(self, path: str) -> list[Clue]:
        return self._evidence.clues.get(path, [])

    def chain(self, path: str) -> Chain:
        if path not in self._chains:
            self._chains[path] = self._trace(path)
        return self._chains[path]

    def _trace(self, path: str) -> Chain:
        clues = self.clues(path)
        edits = {clue.id: clue for clue in clues if isinstance(clue, Edit)}
        if not edits:
            return Chain([])
        versions = self._history.versions(self.prompt_index, clues[0].time)
        past = Past(
            last_known=lambda: state_of(versions.last_known(path)),
            birth_time=lambda: birth_time(path) if os.path.lexists(path) else None,
        )
        changes = self._own_changes(path, edits, past)
        changes = [_with_mode_if_deleted(change, path, versions) for change in changes]
        chain = Chain(self._with_commands_in_doubt(changes, edits))
        chain.fragments = {key: edit.fragment for key, edit in edits.items() if edit.fragment}
        if has_lost_bytes(changes, lambda: filter(None, [past.last_known()])):
            _restore_lost_bytes(chain, past.last_known())
        return chain

    def _own_changes(self, path: str, edits: dict[str, Edit], past: Past) -> list[Change]:
        clues = self.clues(path)
        first = clues[0]
        last_state = _state_after(clues[-1])
        changes = trace(clues, last_state, past) if last_state else []
        if not last_state or not all(change.before and change.after for change in changes):
            lead_in = []
            if isinstance(first, Edit) and first.fragment and (state := past.last_known()):
                lead_in.append(Sighting(state, -math.inf))
            lead_out, last_state = ([], last_state) if last_state else self._next_state(path)
            changes = trace([*lead_in, *clues, *lead_out], last_state, past)
        return [
            change
            for change in changes
            if (change.author == "agent" and change.edit_id in edits)
            or (change.author == "unknown" and change.end <= clues[-1].time)
        ]

    def _next_state(self, path: str) -> tuple[list[Clue], FileState]:
        """Return the next whole text that is known of a file, with the edits that led to it."""
        edits: list[Clue] = []
        for period in self._history.later(self.prompt_index, path):
            for clue in period.clues(path):
                if state := clue.state if isinstance(clue, Sighting) else clue.before:
                    return edits, state
                edits.append(clue)
        try:
            return edits, read_state(path)
        except OSError:
            return edits, ABSENT

    def _with_commands_in_doubt(
        self, changes: list[Change], edits: dict[str, Edit]
    ) -> list[Change]:
        """What changed while a command may have run is the agent's as likely as anybody's."""
        weighed = []
        previous: Change | None = None
        for change in changes:
            if change.author == "agent":
                previous = change
            elif previous and change.end <= self.turn_end:
                began = edits[previous.edit_id].started or previous.start
                if any(began <= command.time <= change.end for command in self.unseen_commands):
                    index = previous.prompt_index
                    change = replace(change, author="agent", is_proven=False, prompt_index=index)
            weighed.append(change)
        return weighed


def _state_after(clue: Clue) -> FileState | None:
    if isinstance(clue, Sighting):
        return clue.state
    return clue.after if clue.is_confirmed else None


def _with_mode_if_deleted(change: Change, path: str, versions: EarlierVersions) -> Change:
    """Snapshots have no modes, and a patch that is reversed has to make the file anew."""
    before = change.before
    if change.after != ABSENT or before is None or not before.exists or before.mode is not None:
        return change
    blob = versions.blob(path)
    if blob is None or not blob.is_executable or before.is_link:
        return change
    return replace(change, before=replace(before, mode=0o755))


def _restore_lost_bytes(chain: Chain, earlier: FileState | None) -> None:
    """Put in an earlier version that reads as the edit found it, or else mark the chain."""
    first = chain.changes[0]
    if earlier and earlier.data and first.before:
        as_read = earlier.data.decode(errors="replace").encode()
        if as_read == first.before.data:
            chain.changes[0] = replace(first, before=FileState(earlier.data))
            return
    chain.is_lossy = True
