"""The items of the model's view that are listed, in the order in which they are."""

from grokview.store.model.entries import Entry
from grokview.widgets.flow import Anchor

NO_ITEM = "none"  # the key of the row that stands in an empty list


class ListedItems:
    """A timeline's sections: one for each item, with a stand-in entry keyed by its number."""

    def __init__(self, numbers: list[int]) -> None:
        self.numbers = numbers
        self._entries: dict[str, list[Entry]] = {}

    def __len__(self) -> int:
        return max(1, len(self.numbers))

    def entries(self, section: int) -> list[Entry]:
        key = str(self.numbers[section]) if self.numbers else NO_ITEM
        if key not in self._entries:
            self._entries[key] = [Entry("notice", key=key)]
        return self._entries[key]

    def anchor(self, section: int) -> Anchor:
        return section, 0
