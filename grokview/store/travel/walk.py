"""Goes from a file as it is now to the file as it was, one of grok's changes at a time."""

from collections.abc import Callable
from dataclasses import dataclass

from grokview.store.diffing import merge
from grokview.store.travel.edits import Content, Edit, may_have_been_made, put_in, taken_out
from grokview.store.travel.evidence import Event
from grokview.store.travel.points import Step

_REPLACEMENT = "\ufffd".encode()
_LONGEST_CHAIN = 50


@dataclass
class _Stretch:
    """The time between two snapshots."""

    before: Content
    after: Content
    start: float
    end: float
    edits: list[Edit]
    is_fully_logged: bool


def _outermost(events: list[Event]) -> list[_Stretch | Event]:
    """A parent's snapshots enclose its subagents' work, which then needs no steps of its own."""
    found: list[_Stretch | Event] = []
    for event in events:
        last, change = found[-1] if found else None, event.change
        edits = event.edits if isinstance(change, Step) else [change]
        logged = bool(edits) and all(edit.finished and edit.is_placed for edit in edits)
        logged &= not isinstance(change, Step) or len(edits) >= len(change.edit_ids)
        if isinstance(last, _Stretch) and event.start < last.end:
            last.edits = sorted(last.edits + edits, key=lambda edit: edit.time)
            last.is_fully_logged &= logged
            if isinstance(change, Step) and event.end > last.end:
                last.after, last.end = _encoded(change.after), event.end
        elif isinstance(change, Step):
            before, after = _encoded(change.before), _encoded(change.after)
            found.append(_Stretch(before, after, event.start, event.end, edits, logged))
        else:
            found.append(event)
    return found


def _encoded(text: str | None) -> Content:
    return None if text is None else text.encode()


def _alike(one: Content, other: Content) -> bool:
    """grok's edit tool evens out a file's line ends, and does not log that."""
    if one is None or other is None:
        return not one and not other
    return one == other or one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")


class WalkBack:
    def __init__(
        self,
        current: Content,
        is_genuine: Callable[[bytes], bool],
        a_command_wrote: Callable[[float, float], bool],
    ) -> None:
        """`is_genuine` says whether text with U+FFFD in it is known to have been the file's own."""
        self.state = current  # the file at the moment reached
        self.known = True  # whether `state` can be trusted
        self.merged = current  # the file now, less grok's changes since that moment
        self.mergeable = True
        self.touched = False
        self.reasons: set[str] = set()
        self._is_genuine, self._a_command_wrote = is_genuine, a_command_wrote
        self._passed_snapshot = False

    def run(self, events: list[Event]) -> None:
        changes = _outermost(events)
        while changes:
            change = changes.pop()
            if isinstance(change, _Stretch):
                self._over_stretch(change, changes)
            else:
                self._over_edit(change, changes)

    def _over_stretch(self, stretch: _Stretch, earlier: list[_Stretch | Event]) -> None:
        self._compare(stretch.after)
        self._passed_snapshot = True
        after, before = self._groks_part(stretch)
        self._go_back(after, before)
        self.state = stretch.before
        previous = earlier[-1] if earlier else None
        follows_on = isinstance(previous, _Stretch) and previous.after == stretch.before
        self._doubt_if_lossy(stretch.before, proven=follows_on)

    def _groks_part(self, stretch: _Stretch) -> tuple[Content, Content]:
        """The last snapshot is taken when a turn ends, so it may hold the user's edits too."""
        whole = stretch.after, stretch.before
        if not stretch.is_fully_logged:
            return whole
        made, replays = stretch.before, True
        for edit in stretch.edits:
            if edit.replaces_file:
                made, replays = edit.after, replays and _alike(made, edit.before)
            else:
                made = put_in(edit, made)
                replays &= made is not None
        if replays and _alike(made, stretch.after):
            return whole
        unmade, reverses = stretch.after, True
        for edit in reversed(stretch.edits):
            if edit.replaces_file and unmade == edit.after:
                unmade = edit.before
            elif not edit.replaces_file and (reverted := taken_out(edit, unmade)) is not None:
                unmade = reverted
            else:
                reverses = False  # as for a turn that grok rewound, and then folded over
        if _alike(unmade, stretch.before) and (reverses or not replays):
            return whole
        if self._a_command_wrote(stretch.start, stretch.end):
            return whole
        self.reasons.add("edited_between_prompts")
        self.mergeable &= replays or reverses
        return (made, stretch.before) if replays else (stretch.after, unmade)

    def _over_edit(self, event: Event, earlier: list[_Stretch | Event]) -> None:
        edit = event.change
        assert isinstance(edit, Edit)
        if not edit.finished and not may_have_been_made(edit, self.state):
            return
        reverted = None if edit.replaces_file else taken_out(edit, self.state)
        in_place = self.state == edit.after if edit.replaces_file else reverted is not None
        if not in_place and (event.optional or self._skip_if_taken_out(edit, earlier)):
            return
        if reverted is not None:
            known = self.known
            self._go_back(self.state, reverted)
            self.known = known
            self._doubt_if_lossy(reverted, proven=False)
        # An empty old text may also be one that grok could not read, or had not read yet.
        elif edit.replaces_file and edit.finished and edit.before != b"":
            self._compare(edit.after)
            self._go_back(edit.after, edit.before)
            self._doubt_if_lossy(edit.before, proven=False)
        else:
            self.touched, self.known, self.mergeable = True, False, False
            self.reasons.add("no_snapshot")
        if not edit.finished or edit.may_have_been_empty:
            self.reasons.add("no_snapshot")
            self.mergeable &= not edit.may_have_been_empty

    def _skip_if_taken_out(self, edit: Edit, earlier: list[_Stretch | Event]) -> bool:
        """Whether the file is as it was before this edit, or before a run that ends with it."""
        run = [edit]
        while len(run) < _LONGEST_CHAIN:
            content = self.state
            applies = all((content := put_in(part, content)) is not None for part in run)
            if applies and (edit.replaces_file or taken_out(edit, content) is not None):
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
        elif self.merged is None or after is None or before is None:
            self.mergeable = False
        else:
            merged = merge(after, self.merged, before)
            self.mergeable &= merged is not None
            self.merged = self.merged if merged is None else merged

    def _doubt_if_lossy(self, before: Content, proven: bool) -> None:
        if before and _REPLACEMENT in before and not proven and not self._is_genuine(before):
            self.reasons.add("lossy_snapshot")
            self.known = self.mergeable = False
