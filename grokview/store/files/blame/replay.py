"""Replays the events of many sessions in the order of time, keeping each line's writer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from grokview.store.files.blame.events import Event
from grokview.store.files.blame.prints import Prints, each, is_wordy
from grokview.store.files.blame.versions import Blamed, Draft, Lender
from grokview.store.model.blame import Writer

_EMPTY = Blamed(b"", [])
_MOST_ABSENCES = 20  # for one file: the latest sets of lines that may yet come back


@dataclass(eq=False)
class ReplayedFile:
    path: str
    siblings: list["ReplayedFile"] = field(default_factory=list)  # itself, in other checkouts
    twins: list["ReplayedFile"] = field(default_factory=list)  # others that had the same lines
    # Whether it can have come from a twin, which had those lines since that time.
    may_come_from: Callable[[str, float], bool] = lambda _path, _time: False
    current: Blamed = _EMPTY
    last_with_lines: Blamed = _EMPTY
    _known: dict[Prints, Blamed] = field(default_factory=dict)  # the latest last
    _away: list[Lender] = field(default_factory=list)  # lines that nobody chose to remove
    _expected: list[Lender] = field(default_factory=list)  # lines that the next version may show
    _hides_an_edit: bool = False  # one that was taken back, and so is not among the events
    _last_edit_at: float = 0.0

    def expect_copy_of(self, source: "ReplayedFile") -> None:
        self._expected.append(Lender(source.last_with_lines))

    def version_with(self, prints: Prints, time: float) -> Blamed:
        """Return what a move took away from this file, which may already have gone."""
        if prints not in self._known:
            self.see(prints, time)
        return self._known[prints]

    def apply(self, event: Event, writer: Writer | None, moved: Blamed | None = None) -> None:
        """`moved` is the version that the event's `before` is, if that was another file's."""
        if event.kind == "taken_back":
            self._hides_an_edit = True
            return
        if event.kind == "fragment":
            self._expect_fragment(event, writer)
            return
        may_lack_lines = event.last_seen < self._last_edit_at or event.is_worked_backwards
        if event.kind != "seen":
            self._last_edit_at = event.time
        is_real = not event.is_worked_backwards
        if moved:
            self._become(moved)
        elif event.before is not None:
            self.see(event.before, event.time, may_lack_lines, is_real)
        if event.after is None:
            return
        if event.kind == "wrote":
            draft = Draft.after_edit(self.current, event.after, event.last_lines_kept)
            draft.keep_moved()
            self._become(draft.finish(writer, event.time), is_real)
        elif event.kind == "reverted":
            draft = Draft.after_edit(self.current, event.after)
            draft.borrow(Lender(version) for version in reversed(self._known.values()))
            self._become(draft.finish(None, event.time))
        else:
            is_carried = event.kind == "carried"
            self.see(event.after, event.time, is_carried, is_real, is_carried)
        self._expected.clear()

    def see(
        self,
        prints: Prints,
        time: float,
        may_come_back: bool = False,
        is_real: bool = True,
        is_carried: bool = False,
    ) -> None:
        """Go on to a state that nobody is known to have made.

        With `may_come_back`, the lines that it lacks are only away. Unless `is_real`, the file
        may never have been in that state.
        """
        may_come_back = may_come_back or self._hides_an_edit
        self._hides_an_edit = False
        if prints == self.current.prints:
            return
        same = self._same_as(prints, is_carried)
        if same and not may_come_back:
            self._become(same)
            return
        draft = Draft.after_unknown(self.current, prints)
        draft.keep_moved()
        draft.borrow(self._lenders(draft))
        if may_come_back and draft.removed:
            self._away = [*self._away[-_MOST_ABSENCES:], Lender(self.current, draft.removed)]
        self._become(same or draft.finish(None, time), is_real)

    def _same_as(self, prints: Prints, is_carried: bool) -> Blamed | None:
        """Return a version with just these lines, which the file has got back or been given."""
        for lender in reversed(self._expected):
            if lender.places is None and lender.version.prints == prints:
                return lender.version
        if prints in self._known:
            return self._known[prints]
        if not any(map(is_wordy, each(prints))):
            return None
        elsewhere = [file._known[prints] for file in self.siblings if prints in file._known]
        for twin in self.twins:
            version = twin._known.get(prints)
            if version and (is_carried or self.may_come_from(twin.path, version.time)):
                elsewhere.append(version)
        return max(elsewhere, key=_credited_lines, default=None)

    def _lenders(self, draft: Draft) -> Iterator[Lender]:
        yield from reversed(self._expected)
        yield from reversed(self._away)
        wanted = draft.open_lines()
        versions = [sibling.last_with_lines for sibling in self.siblings]
        versions.sort(key=lambda version: (len(wanted & version.lines), version.time))
        for version in reversed(versions):
            yield Lender(version, {at for at, writer in enumerate(version.writers) if writer})

    def _expect_fragment(self, event: Event, writer: Writer | None) -> None:
        before = event.before or b""
        draft = Draft.after_edit(Blamed(before, [None] * len(each(before))), event.after or b"")
        # One line alone could be anybody's. With its neighbour, it is the edit's.
        self._expected.append(Lender(draft.finish(writer, event.time), draft.open, least_run=2))

    def _become(self, version: Blamed, is_real: bool = True) -> None:
        self.current = version
        if version.prints:
            self.last_with_lines = version
        if is_real:
            self._known.pop(version.prints, None)
            self._known[version.prints] = version


def _credited_lines(version: Blamed) -> int:
    return len(version.writers) - version.writers.count(None)
