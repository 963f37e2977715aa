"""Adds up some of a file's changes into one, and leaves out those that came in between."""

from dataclasses import dataclass

from grokview.store.disk.states import FileState
from grokview.store.files.take_back import carry


@dataclass
class NetChange:
    before: FileState
    after: FileState
    is_mixed: bool = False  # it may hold more than the changes that were added

    def add(self, before: FileState, after: FileState) -> None:
        """Add a later change. If the file was changed in between, that is kept out if it can be."""
        if self.after.matches(before):
            self._go_on(before, after)
            return
        rebased = carry(self.after, self.before, before)
        # What came in between may have undone some of the sum, which is history all the same.
        is_intact = rebased is not None and _leads_to(
            carry(self.before, self.after, rebased), before
        )
        continued = None if is_intact else carry(before, after, self.after)
        if continued:
            self.after = continued
        elif rebased:  # the better way round: the sum ends at the file as it really was
            self.before = rebased
            self.after = after
        else:
            self.add_with_all_between(after)

    def add_with_all_between(self, after: FileState) -> None:
        self.after = after
        self.is_mixed = True

    def _go_on(self, before: FileState, after: FileState) -> None:
        """A mode that only some of the records have was the same all along."""
        if self.before.mode is None and self.after.mode is None:
            self.before = self.before.with_default_mode(before.mode)
        self.after = after.with_default_mode(self.after.mode)

    @property
    def is_empty(self) -> bool:
        return self.before.matches(self.after)


def _leads_to(reached: FileState | None, state: FileState) -> bool:
    return reached is not None and reached.matches(state)
