"""What the other tool's records prove about files, in the form that a grok session keeps.

The diffs in the fork's log are only for showing. What counts is what the origin's witness says.
"""

import os
from collections import defaultdict
from dataclasses import replace

from grokview.store.disk.states import FileState
from grokview.store.model.evidence import Edit, Evidence
from grokview.store.operations.into_grok.selection import Selection
from grokview.store.sources.foreign.edits.work import Work, edits_among
from grokview.store.sources.foreign.spans import Layout, Span
from grokview.store.sources.grok.files.logged_edits import Action, LoggedEdit
from grokview.store.sources.grok.files.turns import LoggedTurn


class EditsByTurn:
    """The edits of every branch that no rewind has taken back, with those of subagents."""

    def __init__(self, evidence: Evidence, layout: Layout) -> None:
        self.taken_back: set[str] = set()  # the names of files whose revived edits did not stand
        self._prompts = layout.prompts()
        self._abandoned = [span for branch in layout.branches for span in branch.spans]
        self._abandoned.sort(key=lambda span: span.time_ms)
        self._edits: dict[Span, list[LoggedEdit]] = defaultdict(list)
        for path, clues in evidence.clues.items():
            recorded = evidence.recorded_paths.get(path, path)
            for clue in clues:
                if isinstance(clue, Edit) and (span := self._span_of(clue)):
                    self._edits[span].append(_as_logged(clue, clue.path or recorded))

    def revive(self, span: Span, work: Work) -> None:
        """Give an abandoned turn all its edits, even those that a rewind has taken back."""
        standing = {edit.id for edit in self.of(span)}
        self._edits[span] = [
            _as_logged(edit, edit.path or work.recorded_paths.get(path, path))
            for path, clues in work.clues.items()
            for edit in edits_among(clues)
        ]
        gone = [edit for edit in self._edits[span] if edit.id not in standing]
        self.taken_back.update(os.path.basename(edit.path) for edit in gone)

    def _span_of(self, edit: Edit) -> Span | None:
        """Only the edits of surviving turns have a number."""
        if edit.prompt_index is not None and edit.prompt_index < len(self._prompts):
            return self._prompts[edit.prompt_index]
        begun = [span for span in self._abandoned if span.time_ms / 1000 <= edit.time]
        return begun[-1] if begun else next(iter(self._prompts), None)

    def of(self, span: Span) -> list[LoggedEdit]:
        return self._edits.get(span, [])

    def abandoned_before(self, part: Selection) -> list[LoggedTurn]:
        """Return the turns that the fork's log lacks, though their edits may be in the files."""
        copied = set(part.lineage)
        return [
            LoggedTurn(
                key=f"{span.prompt_index}@{span.time_ms}",
                time=span.time_ms / 1000,
                edits=edits,
                abandoned_at=max(edit.time for edit in edits),
                is_whole=False,
            )
            for span, edits in self._edits.items()
            if span not in copied and not part.precedes(span)
        ]

    def has_edits_after(self, part: Selection) -> bool:
        return any(map(part.precedes, self._edits))


def _as_logged(edit: Edit, path: str) -> LoggedEdit:
    logged = LoggedEdit(
        call=f"{edit.call_id}@{round(edit.time * 1000)}",
        path=path,
        action="unknown",
        started=edit.started,
        time=edit.time,
        takes_snapshots=False,
        is_finished=edit.is_confirmed,
        is_blind=edit.is_blind,
        move=edit.move,
        id_in_origin=edit.id,
    )
    if fragment := edit.fragment:
        return replace(
            logged,
            action="replace",
            old=fragment.old,
            new=fragment.new,
            placements=fragment.placements,
            evens_line_ends=fragment.evens_line_ends,
            is_hunk=fragment.is_hunk,
        )
    old = _text_of(edit.before)
    new = _text_of(edit.after)
    if edit.after and not edit.after.exists:
        return replace(logged, action="delete", old=old)
    if edit.before and not edit.before.exists:
        action: Action = "arrive" if new is None else "create"
        return replace(logged, action=action, new=new or "", creation=edit.creation)
    return logged if new is None else replace(logged, action="write", old=old, new=new)


def _text_of(state: FileState | None) -> str | None:
    """Return None unless a text says all there is to say of the state."""
    if state is None or state.data is None or state.is_link:
        return None
    try:
        return state.data.decode()
    except UnicodeDecodeError:
        return None
