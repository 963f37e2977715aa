"""Entries and calls with what a fork into grok needs beyond what a timeline shows."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.stamps import stamp
from grokview.store.model.entries import Entry, Image, ToolCall
from grokview.store.model.output_file import OutputFile
from grokview.store.sources.foreign.picture import Picture

_TODO_MARKS = {"completed": "[x]", "in_progress": "[>]", "cancelled": "[-]"}


class Todo(NamedTuple):
    id: str
    content: str
    status: str


@dataclass(slots=True)
class ForeignCall(ToolCall):
    """Its name and arguments are as recorded, but that of a command also has `command`."""

    told: str | None = None  # the result as the model got it, if that is not `output`
    pictures: list[Picture] = field(default_factory=list)  # in the result
    saved: Path | None = None  # a file that has the whole output
    saved_remark: str = ""  # shown above what is in that file

    @property
    def is_told_by_diffs(self) -> bool:
        """These tools may say more in an edit's result, such as that the user amended it."""
        return bool(self.diffs) and self.status == "completed" and not self.output

    def output_file(self) -> OutputFile | None:
        if self.saved is None:
            return None
        found = stamp(self.saved)
        return OutputFile(self.saved, found.size, self.saved_remark) if found else None


@dataclass(slots=True, eq=False)
class ForeignEntry(Entry):
    """Its builder gives it the position of its record. Its key and its turn follow from that."""

    tool: ForeignCall | None = None
    pictures: list[Picture] = field(default_factory=list)  # the contents of `images`
    response: str = ""  # shared by all that one model response produced
    todos: list[Todo] = field(default_factory=list)  # the whole list, of a todo entry
    kept: tuple[int, ...] = ()  # of a compaction: the positions of what stayed beside its summary
    follows_kept: bool = False  # of a compaction: its summary is of what came after those
    rules: dict[str, str] = field(default_factory=dict)  # of project instructions: by file
    is_reply: bool = False  # of an event: the model said this, and no other entry has it


def todo_entry(todos: list[Todo]) -> ForeignEntry:
    lines = [f"{_TODO_MARKS.get(todo.status, '[ ]')} {todo.content}" for todo in todos]
    return ForeignEntry("todo", "\n".join(lines), todos=todos)


def add_pictures(entry: ForeignEntry, pictures: list[Picture]) -> None:
    entry.pictures += pictures
    entry.images += [Image.of_base64(*picture) for picture in pictures]
