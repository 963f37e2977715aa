"""The todo list after each call that changed it. A rewind does not take it back."""

import re

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.sources.claude.records import as_blocks, text_in
from grokview.store.sources.foreign.entries import Todo

TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")


class Todos:
    def __init__(self) -> None:
        self.after: dict[int, list[Todo]] = {}  # by the position of the call's result
        self._now: dict[str, Todo] = {}  # by id

    def take(self, call: Json, result: Json, position: int) -> None:
        """Apply a call that has succeeded."""
        arguments = as_dict(call.get("input"))
        if call["name"] == "TodoWrite":
            self._replace_all(as_dicts(arguments.get("todos")))
        elif call["name"] == "TaskCreate":
            self._create(arguments, text_in(as_blocks(result.get("content"))))
        elif not self._update(arguments):
            return
        self.after[position] = list(self._now.values())

    def _replace_all(self, todos: list[Json]) -> None:
        self._now = {
            str(number): Todo(str(number), as_str(todo.get("content")), as_str(todo.get("status")))
            for number, todo in enumerate(todos, 1)
        }

    def _create(self, arguments: Json, receipt: str) -> None:
        numbered = re.search(r"#(\w+)", receipt)
        todo_id = numbered[1] if numbered else str(len(self._now) + 1)
        self._now[todo_id] = Todo(todo_id, as_str(arguments.get("subject")), "pending")

    def _update(self, arguments: Json) -> bool:
        """Return whether the list has the todo."""
        todo = self._now.get(str(arguments.get("taskId")))
        if todo is None:
            return False
        status = as_str(arguments.get("status")) or todo.status
        if status == "deleted":
            del self._now[todo.id]
        else:
            subject = as_str(arguments.get("subject")) or todo.content
            self._now[todo.id] = Todo(todo.id, subject, status)
        return True
