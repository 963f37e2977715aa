"""The todo list at a cut. Each result of the todo tool holds all of it."""

from grokview.store.disk.values import Json, as_dict, as_dicts
from grokview.store.sources.grok.state import words
from grokview.store.sources.grok.state.change import StateChange, counted
from grokview.store.sources.grok.state.course import Course, Found


def todos_at_cut(course: Course, now: Json, change: StateChange) -> Json:
    """Return what takes the place of `now`, which is `{"todos": {ID: todo}}`."""
    crossed = list(course.find_in(course.dropped + course.revived, *words.TODOS))
    if not any(map(_result, crossed)):
        return now
    earlier = course.find_in(course.then, *words.TODOS, backwards=True)
    last_result = next(filter(_result, earlier), None)
    todos = _listed(last_result) if last_result else {}
    if todos is None:
        change.warnings.append("The log lacks the earlier todo list, so it stays as it is now.")
        return now
    if not course.revived:
        todos = _with_unexplained(todos, crossed, change)
    if list(todos.items()) == list(as_dict(now.get("todos")).items()):
        return now
    size = f"to {counted(len(todos), 'item')}" if todos else "emptied"
    change.phrases.append(f"the todo list ({size})")
    return {**now, "todos": todos}


def _with_unexplained(todos: Json, dropped: list[Found], change: StateChange) -> Json:
    """Add what the first dropped call found on the list, though no earlier result has it.

    A fork's log lacks the branches that grok abandoned, and grok's rewind left their todos.
    """
    found = _left_alone_by_first_call(dropped)
    unexplained = {key: todo for key, todo in found.items() if todos.get(key) != todo}
    if unexplained:
        change.warnings.append(
            f"The todo list keeps {counted(len(unexplained), 'item')} that the log does not date."
        )
    return todos | unexplained


def _left_alone_by_first_call(records: list[Found]) -> Json:
    """Return the todos in the first result that its call did not name, if the log tells."""
    named_by_call = {}
    for record in records:
        call_id = str(record.update.get("toolCallId"))
        if record.kind == "tool_call":
            given = as_dicts(as_dict(record.update.get("rawInput")).get("todos"))
            named_by_call[call_id] = {str(todo.get("id")) for todo in given}
        if _result(record):
            listed = _listed(record) or {}
            named = named_by_call.get(call_id)
            if not named or not named <= listed.keys():  # the tool made up ids of its own
                return {}
            return {key: todo for key, todo in listed.items() if key not in named}
    return {}


def _listed(record: Found) -> Json | None:
    todos = as_dict(_result(record).get("state")).get("todos")
    return todos if isinstance(todos, dict) else None


def _result(record: Found) -> Json:
    return as_dict(as_dict(record.update.get("rawOutput")).get("TodosUpdated"))
