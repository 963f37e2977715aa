"""The file side of going back: each file's change, and what becomes of its snapshots."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from grokview.store.disk.stamps import change_stamp
from grokview.store.files.checkpointed.caveats import (
    coverage_warnings,
    git_warnings,
    repository_warnings,
    uncovered_prompts,
    unseen_warnings,
)
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.files.history import FileHistory, Period
from grokview.store.files.unrecorded import UnrecordedChange
from grokview.store.model.changes import Choice, FileChange, OtherChange, earlier_change_warnings
from grokview.store.model.evidence import Command, Edit
from grokview.store.model.phrases import some_of
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.operations.directory_plan import directory_phrases, plan_directories
from grokview.store.operations.file_changes import plan_change
from grokview.store.operations.obstacles import with_obstacles
from grokview.store.sources.grok.files.pairs import MatchedPair
from grokview.store.sources.grok.files.witness import GrokEvidence, GrokWitness
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.points import Point
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.snapshots import SnapshotPair, condensed
from grokview.store.transaction.directories import Directories


@dataclass(frozen=True)
class FilePlan:
    witness: GrokWitness
    evidence: GrokEvidence
    changes: tuple[FileChange, ...] = ()  # conflicts first
    others: tuple[OtherChange, ...] = ()
    warnings: tuple[str, ...] = ()
    reverted: frozenset[str] = frozenset()  # the real paths that reverts have left no edit in
    joined: Joined | None = None  # None if no file is to be written
    directories: Directories = field(default_factory=Directories)

    @property
    def has_edits(self) -> bool:
        return any(isinstance(c, Edit) for clues in self.evidence.clues.values() for c in clues)

    @property
    def uncovered(self) -> tuple[int, ...]:
        return uncovered_prompts(self.joined) if self.joined else ()

    @property
    def uncovered_commands(self) -> list[Command]:
        return self.joined.uncovered_commands if self.joined else self.evidence.commands

    @property
    def directory_phrases(self) -> list[str]:
        return directory_phrases(self.directories, self.witness.workspace.directory)

    def _edit_ids(self, restored: set[str]) -> set[str]:
        if self.joined is None:
            return set()
        # Where a file and a directory have changed places, the file's choice decides.
        steps = self.joined.directories
        ids = {step.id for step in steps if not self.joined.is_checkpointed(step.path)}
        return ids.union(*map(self.joined.edit_ids, restored))

    def restored(self, choices: Mapping[str, Choice]) -> set[str]:
        """Return the real paths of the files that grok's changes are taken out of."""
        return {c.real_path for c in self.changes if choices.get(c.path, "keep") != "keep"}

    def points_after(
        self, restored: set[str], previous: Span | None, keeps_conversation: bool
    ) -> Iterator[bytes] | None:
        """Return the lines of the new points file, or None if it stays.

        The pairs of restored files are dropped, and the rest are carried into `previous`'s point.
        """
        pairs = self.evidence.pairs
        if not pairs.by_point:
            return None
        kept: dict[Point, list[SnapshotPair]] = dict(pairs.left_in_point)
        carried: list[SnapshotPair] = []
        ids = self._edit_ids(restored)
        for point, rewound in pairs.by_point.items():
            unrestored = [
                _with_edit_ids(pair) for pair in rewound if not _goes(pair, restored, ids)
            ]
            if previous is None and keeps_conversation:
                kept[point] = unrestored  # there is no earlier point, but their prompt stays
            else:
                carried += unrestored
        if not keeps_conversation:
            carried = condensed(carried)
        return self.witness.points.rewritten(kept, carried, previous)

    def taken_back_after(self, restored: set[str]) -> bytes | None:
        """Return the new list of the edits that have been taken back, or None if it stays."""
        ids = self._edit_ids(restored)
        taken_back = self.witness.taken_back
        return replace(taken_back, edits=taken_back.edits | ids).encode() if ids else None


def _goes(pair: MatchedPair, restored: set[str], edit_ids: set[str]) -> bool:
    """Its path alone does not tell, since a command may have made that a link."""
    return pair.path in restored or any(edit.id in edit_ids for edit in pair.edits)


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

    history = FileHistory(witness)
    period = history.period(moment, evidence)
    joined = period.join(between(progress, 0.6, 0.65))
    trails = list(period.trails(between(progress, 0.65, 0.8)))
    period.read_ahead([trail.standing for trail in trails if trail.standing])
    planned = (plan_change(t.standing, period, workspace) for t in trails if t.standing)
    reverted = frozenset(trail.path for trail in trails if trail.standing is None)
    changes = with_obstacles([change for change in planned if change])
    changes.sort(key=lambda change: (not change.reason, change.path))
    warnings = [*evidence.warnings, *coverage_warnings(joined), *caveats(changes)]
    warnings += unseen_warnings(joined, period.checkpoint)
    warnings += git_warnings(joined, history.git, moment.time)
    warnings += repository_warnings(joined)
    others = []
    if joined.uncovered_commands:
        survey = period.unrecorded(between(progress, 0.8, 1))
        warnings += survey.warnings
        others = [_other(period, witness, change) for change in survey.changes]
    others.sort(key=lambda other: other.path)
    return FilePlan(
        witness,
        evidence,
        changes=tuple(changes),
        others=tuple(others),
        warnings=tuple(warnings),
        reverted=reverted,
        joined=joined,
        directories=plan_directories(joined, changes),
    )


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
    caveats = earlier_change_warnings(changes, choices={})
    if modeless := [change.path for change in changes if change.loses_mode]:
        caveats.append(
            "Nothing recorded the permissions of these deleted files, so they would come back "
            f"with the usual ones: {', '.join(modeless)}."
        )
    written = [each for each in changes if len(each.states) > 1 and each.current is not None]
    linked = [change.path for change in written if os.lstat(change.real_path).st_nlink > 1]
    if linked:
        verb = "has" if len(linked) == 1 else "have"
        caveats.append(
            f"{some_of(linked)} {verb} other hard links, which keep the content that they have now."
        )
    return caveats
