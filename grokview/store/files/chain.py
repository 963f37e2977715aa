"""One file's changes during one prompt, traced from that prompt's clues alone if they suffice."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from grokview.store.disk.posix import birth_time
from grokview.store.disk.states import ABSENT, FileState, read_state
from grokview.store.files.claims import Past
from grokview.store.files.lossy import has_lost_bytes
from grokview.store.files.trail import Change, trace
from grokview.store.files.versions import EarlierVersions, state_of
from grokview.store.model.evidence import Clue, Command, Edit, Fragment, Sighting


@dataclass
class Chain:
    changes: list[Change]
    is_lossy: bool = False  # U+FFFD may stand for bytes that the first edit found
    fragments: dict[str, Fragment] = field(default_factory=dict)  # by the id of each edit
    blind_edits: dict[str, Edit] = field(default_factory=dict)  # likewise


@dataclass
class ChainTracer:
    path: str
    clues: list[Clue]
    earlier: EarlierVersions
    later: Callable[[], Iterable[Clue]]  # gives the file's clues from later prompts

    def __post_init__(self) -> None:
        self._edits = {clue.id: clue for clue in self.clues if isinstance(clue, Edit)}
        self._past = Past(
            last_known=lambda: state_of(self.earlier.last_known(self.path)),
            birth_time=lambda: birth_time(self.path) if os.path.lexists(self.path) else None,
        )

    def chain(self, unseen_commands: list[Command], turn_end: float) -> Chain:
        if not self._edits:
            return Chain([])
        changes = self._with_last_known_texts(self._own_changes())
        changes = [self._with_mode_if_deleted(change) for change in changes]
        chain = Chain(self._with_commands_in_doubt(changes, unseen_commands, turn_end))
        chain.fragments = {key: e.fragment for key, e in self._edits.items() if e.fragment}
        chain.blind_edits = {key: edit for key, edit in self._edits.items() if edit.is_blind}
        if has_lost_bytes(changes, lambda: filter(None, [self._past.last_known()])):
            _restore_lost_bytes(chain, self._past.last_known())
        return chain

    def _own_changes(self) -> list[Change]:
        clues = self.clues
        last_state = state_after(clues[-1])
        changes = trace(clues, last_state, self._past) if last_state else []
        if not last_state or not all(change.before and change.after for change in changes):
            lead_out, last_state = ([], last_state) if last_state else self._next_state()
            changes = trace([*self._lead_in(), *clues, *lead_out], last_state, self._past)
        return [
            change
            for change in changes
            if (change.author == "agent" and change.edit_id in self._edits)
            or (change.author == "unknown" and change.end <= clues[-1].time)
        ]

    def _lead_in(self) -> list[Clue]:
        first = self.clues[0]
        state = self._past.last_known() if isinstance(first, Edit) and first.fragment else None
        return [Sighting(replace(state, mode=None), -math.inf)] if state else []

    def _next_state(self) -> tuple[list[Clue], FileState]:
        """Return the next whole text that is known of the file, with the edits that led to it."""
        edits: list[Clue] = []
        for clue in self.later():
            if state := clue.state if isinstance(clue, Sighting) else clue.before:
                return edits, state
            edits.append(clue)
        try:
            return edits, replace(read_state(self.path), mode=None)  # it may be newer
        except OSError:
            return edits, ABSENT

    def _with_last_known_texts(self, changes: list[Change]) -> list[Change]:
        """A blind edit is shown against the file as it was last known, which proves nothing."""
        filled: list[Change] = []
        for change in changes:
            edit = self._edits.get(change.edit_id)
            if edit and edit.is_blind and change.before is None and change.after is not None:
                known = filled[-1].after if filled else self._past.last_known()
                if known and known.exists:
                    change = replace(change, before=known, is_proven=False)
            filled.append(change)
        return filled

    def _with_mode_if_deleted(self, change: Change) -> Change:
        """Snapshots have no modes, and a patch that is reversed has to make the file anew."""
        before = change.before
        if change.after != ABSENT or not before or not before.exists:
            return change
        blob = self.earlier.blob(self.path) if before.mode is None and not before.is_link else None
        if blob is None or not blob.is_executable:
            return change
        return replace(change, before=replace(before, mode=0o755))

    def _with_commands_in_doubt(
        self, changes: list[Change], commands: list[Command], turn_end: float
    ) -> list[Change]:
        """What changed while a command may have run is the agent's as likely as anybody's."""
        weighed = []
        previous: Change | None = None
        for change in changes:
            if change.author == "agent":
                previous = change
            elif previous and change.end <= turn_end:
                began = self._edits[previous.edit_id].started or previous.start
                if any(began <= command.time <= change.end for command in commands):
                    index = previous.prompt_index
                    change = replace(change, author="agent", is_proven=False, prompt_index=index)
            weighed.append(change)
        return weighed


def state_after(clue: Clue) -> FileState | None:
    """Return the whole file as a clue is sure to have left it."""
    if isinstance(clue, Sighting):
        return clue.state
    return clue.after if clue.is_confirmed or clue.command else None


def _restore_lost_bytes(chain: Chain, earlier: FileState | None) -> None:
    """Put in an earlier version that reads as the edit found it, or else mark the chain."""
    first = chain.changes[0]
    if earlier and earlier.data and first.before:
        as_read = earlier.data.decode(errors="replace").encode()
        if as_read == first.before.data:
            chain.changes[0] = replace(first, before=FileState(earlier.data))
            return
    chain.is_lossy = True
