"""A file's lines with their writers, and how the next version gets its own."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from grokview.store.files.blame.alignment import Alignment
from grokview.store.files.blame.prints import PRINT_SIZE, Prints, each, is_wordy, joined
from grokview.store.model.blame import Writer
from grokview.store.model.diffing import Match, hunks_between

_LEAST_MOVED_LINES = 2  # a single line that turns up elsewhere may have been written anew


@dataclass(frozen=True, eq=False)
class Blamed:
    """One version of a file."""

    prints: Prints
    writers: list[Writer | None]
    time: float = 0.0  # since when it is known

    @cached_property
    def lines(self) -> frozenset[int]:
        return frozenset(each(self.prints))


@dataclass(eq=False)
class Lender:
    """Lines that may turn up in a file without anybody writing them anew."""

    version: Blamed
    places: set[int] | None = None  # of the lines on offer, each only once. None is all.
    least_run: int = 1


class Draft:
    """The next version, while the writers of its new lines are being looked for."""

    def __init__(self, old: Blamed, prints: Prints) -> None:
        self._old = old
        self._prints = prints
        self._writers: list[Writer | None] = [None] * (len(prints) // PRINT_SIZE)
        self.open: set[int] = set()  # the places of the lines that are not accounted for
        self.removed: set[int] = set()  # the places that the lost lines had

    @classmethod
    def after_edit(cls, old: Blamed, prints: Prints, last_lines_kept: int = 0) -> "Draft":
        """Begin with the lines that one known change left alone."""
        draft = cls(old, prints)
        size = last_lines_kept * PRINT_SIZE
        if not size or size > len(prints) or not old.prints.endswith(prints[-size:]):
            draft._keep(Alignment(old.prints, prints).runs())
            return draft
        old_end = len(old.writers) - last_lines_kept
        tail = Match(old_end, len(draft._writers) - last_lines_kept, last_lines_kept)
        draft._keep([*Alignment(old.prints[:-size], prints[:-size]).runs(), tail])
        return draft

    @classmethod
    def after_unknown(cls, old: Blamed, prints: Prints) -> "Draft":
        """Begin with the lines that have surely come through whatever anybody did."""
        draft = cls(old, prints)
        alignment = Alignment(old.prints, prints)
        runs = alignment.runs("last")
        draft._keep(alignment.without_coincidences(runs))
        other_runs = alignment.runs("first")
        if other_runs != runs:
            other = cls(old, prints)
            other._keep(other_runs)
            draft._writers = [
                one if one and another and one.turn == another.turn else None
                for one, another in zip(draft._writers, other._writers, strict=True)
            ]
        return draft

    def _keep(self, runs: list[Match]) -> None:
        for run in runs:
            self._writers[run.new_start : run.new_end] = self._old.writers[
                run.old_start : run.old_end
            ]
        for hunk in hunks_between(runs, len(self._old.writers), len(self._writers)):
            self.open.update(range(hunk.new_start, hunk.new_end))
            self.removed.update(range(hunk.old_start, hunk.old_end))

    def keep_moved(self) -> None:
        """Let the lines that went elsewhere in the file keep their writers."""
        if min(len(self.open), len(self.removed)) < _LEAST_MOVED_LINES:
            return
        old_places = sorted(self.removed)
        new_places = sorted(self.open)
        old_lines = each(self._old.prints)
        new_lines = each(self._prints)
        added = [new_lines[place] for place in new_places]
        alignment = Alignment(joined([old_lines[place] for place in old_places]), joined(added))
        for run in alignment.runs():
            if len(set(filter(is_wordy, added[run.new_start : run.new_end]))) < _LEAST_MOVED_LINES:
                continue
            old_run = old_places[run.old_start : run.old_end]
            for old, new in zip(old_run, new_places[run.new_start : run.new_end], strict=True):
                self._writers[new] = self._old.writers[old]
                self.open.remove(new)
                self.removed.remove(old)

    def open_lines(self) -> set[int]:
        lines = each(self._prints)
        return {lines[place] for place in self.open}

    def borrow(self, lenders: Iterable[Lender]) -> None:
        """Give each new line the writer that it has in the first lender that has it."""
        wanted = self.open_lines()
        for lender in lenders:
            if not wanted:
                return
            if lender.places != set() and not wanted.isdisjoint(lender.version.lines):
                self._borrow_from(lender)
                wanted = self.open_lines()

    def _borrow_from(self, lender: Lender) -> None:
        alignment = Alignment(lender.version.prints, self._prints)
        for run in alignment.without_coincidences(alignment.runs()):
            if run.length < lender.least_run:
                continue
            for new in self.open.intersection(range(run.new_start, run.new_end)):
                old = new - run.new_start + run.old_start
                if lender.places is not None:
                    if old not in lender.places:
                        continue
                    lender.places.remove(old)
                self._writers[new] = lender.version.writers[old]
                self.open.remove(new)

    def finish(self, writer: Writer | None, time: float) -> Blamed:
        """Return the version, with `writer` for every line that is still open."""
        for place in self.open:
            self._writers[place] = writer
        return Blamed(self._prints, self._writers, time)
