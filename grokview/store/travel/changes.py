"""Works out, for one file, what going back would write, and whether that is safe."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from grokview.store.diffing import merge
from grokview.store.travel.edits import Content, Edit, may_have_been_made, put_in, taken_out
from grokview.store.travel.evidence import Event
from grokview.store.travel.points import Step
from grokview.store.travel.workspace import Workspace, read_content

Choice = Literal["keep", "merge", "overwrite"]

REASONS = {
    "modified_externally": "it changed after grok's last edit",
    "deleted_externally": "it was deleted after grok's last edit",
    "created_externally": "it was created after grok's last edit",
    "lossy_snapshot": "it was not UTF-8, so grok's snapshot of it is damaged",
    "no_snapshot": "grok edited it without a snapshot, and the log leaves doubt",
    "edited_between_prompts": "it also changed between two of grok's edits",
    "outside_workspace": "it lies outside the session's directory",
    "not_a_regular_file": "it is now a link, a directory or unreadable",
}
_REPLACEMENT = "\ufffd".encode()
_LONGEST_CHAIN = 50


@dataclass(frozen=True)
class FileChange:
    path: str  # relative to the workspace
    reason: str | None  # why it is a conflict
    real_path: str = field(repr=False)
    current: Content = field(repr=False)
    outcomes: Mapping[Choice, Content] = field(repr=False)  # what each possible choice leaves

    @property
    def status(self) -> str:
        return "conflict" if self.reason else "clean"

    def choice_for(self, on_conflict: Choice) -> Choice:
        """What becomes of the file under a policy. One that cannot apply leaves it as it is."""
        wanted = on_conflict if self.reason else "overwrite"
        return wanted if wanted in self.outcomes else "keep"

    def action(self, choice: Choice) -> str:
        if self.reason or choice == "keep":
            return choice
        return "delete" if self.outcomes[choice] is None else "restore"


def plan_change(
    real_path: str, events: list[Event], workspace: Workspace, is_genuine: Callable[[bytes], bool]
) -> FileChange | None:
    """`is_genuine` says whether text with U+FFFD in it is known to have been the file's own."""
    name = events[0].name
    if not workspace.contains(real_path):
        return FileChange(name, "outside_workspace", real_path, None, {"keep": None})
    try:
        current = read_content(real_path)
    except OSError:
        return FileChange(name, "not_a_regular_file", real_path, None, {"keep": None})
    walk = _WalkBack(current, is_genuine)
    walk.run(_outermost(events))
    if not walk.touched:
        return None
    outcomes: dict[Choice, Content] = {"keep": current}
    if walk.known and walk.state is None and os.path.islink(workspace.spelled_here(name)):
        return FileChange(name, "not_a_regular_file", real_path, current, outcomes)
    if walk.known:
        outcomes["overwrite"] = walk.state
    reason = next((reason for reason in REASONS if reason in walk.reasons), None)
    if reason and walk.mergeable:
        outcomes["merge"] = walk.merged
    return FileChange(name, reason, real_path, current, outcomes)


@dataclass
class _Stretch:
    """A time in which every change to the file was grok's."""

    before: Content
    after: Content
    end: float
    hidden_edits: list[Edit] | None


def _outermost(events: list[Event]) -> list[_Stretch | Event]:
    """A parent's snapshots enclose its subagents' work, which then needs no steps of its own."""
    found: list[_Stretch | Event] = []
    for event in events:
        last, change = found[-1] if found else None, event.change
        if isinstance(last, _Stretch) and event.start < last.end:
            last.hidden_edits = None if isinstance(change, Step) else last.hidden_edits
            if isinstance(change, Step) and event.end > last.end:
                last.after, last.end = _encoded(change.after), event.end
        elif isinstance(change, Step):
            before, after = _encoded(change.before), _encoded(change.after)
            found.append(_Stretch(before, after, event.end, event.hidden_edits))
        else:
            found.append(event)
    return found


def _encoded(text: str | None) -> Content:
    return None if text is None else text.encode()


class _WalkBack:
    """Goes from the file as it is now to the file as it was, one change at a time."""

    def __init__(self, current: Content, is_genuine: Callable[[bytes], bool]) -> None:
        self.state = current  # the file at the moment reached
        self.known = True  # whether `state` can be trusted
        self.merged = current  # the file now, less grok's changes since that moment
        self.mergeable = True
        self.touched = False
        self.reasons: set[str] = set()
        self._is_genuine = is_genuine
        self._passed_snapshot = False

    def run(self, changes: list[_Stretch | Event]) -> None:
        while changes:
            change = changes.pop()
            if isinstance(change, _Stretch):
                self._over_stretch(change, changes)
            else:
                self._over_edit(change, changes)

    def _over_stretch(self, stretch: _Stretch, earlier: list[_Stretch | Event]) -> None:
        before, after = stretch.before, stretch.after
        self._compare(after)
        self._passed_snapshot = True
        if stretch.hidden_edits:
            after = self._over_fold(stretch.hidden_edits, before, after)
        self._go_back(after, before)
        previous = earlier[-1] if earlier else None
        follows_on = isinstance(previous, _Stretch) and previous.after == before
        self._doubt_if_lossy(before, proven=follows_on)

    def _over_fold(self, edits: list[Edit], before: Content, after: Content) -> Content:
        """grok folded several turns into one step, which may hide an edit of the user's."""
        content, certain = after, True
        for edit in reversed(edits):
            if edit.replaces_file and content == edit.after:
                content = edit.before
            elif not edit.replaces_file and (reverted := taken_out(edit, content)) is not None:
                content = reverted
            else:
                certain = False
        if content == before:
            return after
        self.reasons.add("edited_between_prompts")
        self.mergeable &= certain
        self._go_back(after, content)
        return before  # what is left of the step is the user's

    def _over_edit(self, event: Event, earlier: list[_Stretch | Event]) -> None:
        edit = event.change
        assert isinstance(edit, Edit)
        if not edit.finished and not may_have_been_made(edit, self.state):
            return
        reverted = None if edit.replaces_file else taken_out(edit, self.state)
        in_place = self.state == edit.after if edit.replaces_file else reverted is not None
        if not in_place and (event.optional or self._skip_if_taken_out(edit, earlier)):
            return
        if not edit.finished:
            self.reasons.add("no_snapshot")
        if reverted is not None:
            known = self.known
            self._go_back(self.state, reverted)
            self.known = known
        # An empty old text may also be one that grok could not read, or had not read yet.
        elif edit.replaces_file and edit.finished and edit.before != b"":
            self._compare(edit.after)
            self._go_back(edit.after, edit.before)
            self._doubt_if_lossy(edit.before, proven=False)
        else:
            self.touched, self.known, self.mergeable = True, False, False
            self.reasons.add("no_snapshot")

    def _skip_if_taken_out(self, edit: Edit, earlier: list[_Stretch | Event]) -> bool:
        """Whether the file is as it was before this edit, or before a run that ends with it."""
        run = [edit]
        while len(run) < _LONGEST_CHAIN:
            content = self.state
            if all((content := put_in(part, content)) is not None for part in run):
                del earlier[len(earlier) - len(run) + 1 :]
                return True
            previous = earlier[-len(run)] if len(run) <= len(earlier) else None
            if not isinstance(previous, Event) or not isinstance(previous.change, Edit):
                break
            run.insert(0, previous.change)
        return False

    def _compare(self, left_by_grok: Content) -> None:
        if not self.known or self.state == left_by_grok:
            return
        if self._passed_snapshot:
            self.reasons.add("edited_between_prompts")
        elif self.state is None:
            self.reasons.add("deleted_externally")
        else:
            self.reasons.add(
                "created_externally" if left_by_grok is None else "modified_externally"
            )

    def _go_back(self, after: Content, before: Content) -> None:
        self.touched, self.known, self.state = True, True, before
        if self.merged == after:
            self.merged = before
        elif (
            self.merged is None
            or after is None
            or before is None
            or (merged := merge(after, self.merged, before)) is None
        ):
            self.mergeable = False
        else:
            self.merged = merged

    def _doubt_if_lossy(self, before: Content, proven: bool) -> None:
        if before and _REPLACEMENT in before and not proven and not self._is_genuine(before):
            self.reasons.add("lossy_snapshot")
            self.known = self.mergeable = False
