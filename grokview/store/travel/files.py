"""The file side of going back: each file's change, and what becomes of its snapshots."""

from collections.abc import Mapping
from dataclasses import dataclass

from grokview.store.log.spans import Span
from grokview.store.progress import Progress, between, unreported
from grokview.store.travel.changes import Choice, FileChange, plan_change
from grokview.store.travel.evidence import Evidence, gather
from grokview.store.travel.points import Point, Step, condensed
from grokview.store.travel.records import Records
from grokview.store.travel.settled import Settled, read_settled
from grokview.store.travel.workspace import Workspace


@dataclass(frozen=True)
class FilePlan:
    workspace: Workspace
    evidence: Evidence
    changes: tuple[FileChange, ...]  # conflicts first; none if the workspace is not here
    settled: Settled

    def restored(self, choices: Mapping[str, Choice]) -> set[str]:
        """The real paths of the files that grok's changes are taken out of."""
        return {c.real_path for c in self.changes if choices.get(c.path, "keep") != "keep"}

    def points_after(
        self, restored: set[str], previous: Span | None, keeps_conversation: bool
    ) -> bytes | None:
        """The new points file, or None if it stays. A left file's snapshots join `previous`."""
        evidence = self.evidence
        if not evidence.taken:
            return None
        kept: dict[Point, list[Step]] = dict(evidence.untouched)
        folded: list[Step] = []
        for point, steps in evidence.taken.items():
            left = [step for step in steps if self.workspace.resolve(step.path) not in restored]
            if previous is None and keeps_conversation:
                kept[point] = left  # no earlier point exists, but their own prompt still does
            else:
                folded += left
        folded = folded if keeps_conversation else condensed(folded)
        return b"".join(evidence.points.rewritten(kept, folded, previous))

    def settled_after(self, restored: set[str]) -> bytes | None:
        events = (event for path in restored for event in self.evidence.events[path])
        steps = (step for taken in self.evidence.taken.values() for step in taken)
        edits = {edit for step in steps for edit in step.edit_ids} | {e.id for e in events if e.id}
        return self.settled._replace(edits=self.settled.edits | edits).encode() if edits else None


def plan_files(records: Records, since: int, progress: Progress = unreported) -> FilePlan:
    workspace = Workspace(records.session)
    evidence = gather(records, since, between(progress, 0, 0.8))
    points = evidence.points

    def is_genuine(content: bytes) -> bool:
        # Only the snapshots taken before an edit are decoded lossily.
        text = content.decode()
        earlier = (point for point in points.all if point.owner and point.owner.start < since)
        return any(step.after == text for point in earlier for step in points.steps(point))

    changes = []
    if workspace.why_unusable() is None:
        for done, (path, events) in enumerate(evidence.events.items()):
            progress(0.8 + 0.2 * done / len(evidence.events))
            if events and (change := plan_change(path, evidence, workspace, is_genuine)):
                changes.append(change)
    changes.sort(key=lambda change: (change.reason is None, change.path))
    return FilePlan(workspace, evidence, tuple(changes), read_settled(records.directory))
