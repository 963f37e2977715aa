"""The file side of going back: each file's change, and what becomes of its snapshots."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from grokview.store.disk.stamps import change_stamp
from grokview.store.files.history import FileHistory, Period
from grokview.store.files.unrecorded import UnrecordedChange
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.evidence import Edit
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.operations.file_changes import plan_change
from grokview.store.sources.grok.files.pairs import MatchedPair
from grokview.store.sources.grok.files.witness import GrokEvidence, GrokWitness
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.points import Point
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.snapshots import SnapshotPair, condensed


@dataclass(frozen=True)
class FilePlan:
    witness: GrokWitness
    evidence: GrokEvidence
    changes: tuple[FileChange, ...] = ()  # conflicts first
    others: tuple[OtherChange, ...] = ()
    warnings: tuple[str, ...] = ()
    reverted: frozenset[str] = frozenset()  # the real paths that reverts have left no edit in

    @property
    def has_edits(self) -> bool:
        return any(isinstance(c, Edit) for clues in self.evidence.clues.values() for c in clues)

    def restored(self, choices: Mapping[str, Choice]) -> set[str]:
        """Return the real paths of the files that grok's changes are taken out of."""
        return {c.real_path for c in self.changes if choices.get(c.path, "keep") != "keep"}

    def points_after(
        self, restored: set[str], previous: Span | None, keeps_conversation: bool
    ) -> bytes | None:
        """Return the new points file, or None if it stays.

        The pairs of restored files are dropped, and the rest are carried into `previous`'s point.
        """
        pairs = self.evidence.pairs
        if not pairs.by_point:
            return None
        kept: dict[Point, list[SnapshotPair]] = dict(pairs.left_in_point)
        carried: list[SnapshotPair] = []
        for point, rewound in pairs.by_point.items():
            unrestored = [_with_edit_ids(pair) for pair in rewound if pair.path not in restored]
            if previous is None and keeps_conversation:
                kept[point] = unrestored  # there is no earlier point, but their prompt stays
            else:
                carried += unrestored
        if not keeps_conversation:
            carried = condensed(carried)
        return b"".join(self.witness.points.rewritten(kept, carried, previous))

    def taken_back_after(self, restored: set[str]) -> bytes | None:
        """Return the new list of the edits that have been taken back, or None if it stays."""
        ids = {clue.id for path in restored for clue in self.evidence.clues[path] if clue.id}
        taken_back = self.witness.taken_back
        return replace(taken_back, edits=taken_back.edits | ids).encode() if ids else None


def _with_edit_ids(pair: MatchedPair) -> SnapshotPair:
    calls = dict.fromkeys([*pair.snapshots.edit_ids, *(edit.call for edit in pair.edits)])
    return replace(pair.snapshots, edit_ids=tuple(calls))


def plan_files(
    stored: SessionFiles, since: int, writes_files: bool, progress: Progress = unreported
) -> FilePlan:
    """Plan for the turns from the log's offset `since` on."""
    witness = GrokWitness(stored)
    workspace = witness.workspace
    moment = witness.moment_at(since)
    evidence = witness.since(moment, between(progress, 0, 0.6))
    if not writes_files or workspace.why_unusable():
        return FilePlan(witness, evidence, warnings=tuple(evidence.warnings))

    period = FileHistory(witness).period(moment, evidence)
    trails = list(period.trails(between(progress, 0.6, 0.8)))
    planned = (plan_change(t.standing, period, workspace) for t in trails if t.standing)
    reverted = frozenset(trail.path for trail in trails if trail.standing is None)
    changes = sorted(filter(None, planned), key=lambda change: (not change.reason, change.path))
    warnings = [*evidence.warnings, *caveats(changes)]
    others = []
    if evidence.commands:
        survey = period.unrecorded(between(progress, 0.8, 1))
        warnings += survey.warnings
        others = [_other(period, witness, change) for change in survey.changes]
    others.sort(key=lambda other: other.path)
    return FilePlan(witness, evidence, tuple(changes), tuple(others), tuple(warnings), reverted)


def _other(period: Period, witness: GrokWitness, change: UnrecordedChange) -> OtherChange:
    return OtherChange(
        os.path.relpath(change.path, witness.workspace.directory),
        has_vanished=change.has_vanished,
        hint=period.hint(change.path),
        real_path=change.path,
        earlier=change.earlier,
        stamp=change_stamp(change.path),
    )


def caveats(changes: list[FileChange]) -> list[str]:
    caveats = []
    if earlier := [change.path for change in changes if change.changed_earlier]:
        caveats.append(
            "A command ran before grok first edited these, and may have changed them too. "
            f"They go back only as far as that edit: {', '.join(earlier)}."
        )
    if modeless := [change.path for change in changes if change.loses_mode]:
        caveats.append(
            "Nothing recorded the permissions of these deleted files, so they would come back "
            f"with the usual ones: {', '.join(modeless)}."
        )
    for change in changes:
        can_be_written = len(change.states) > 1 and change.current is not None
        if can_be_written and os.stat(change.real_path).st_nlink > 1:
            caveats.append(
                f"{change.path} has other hard links, which keep the content that they have now."
            )
    return caveats
