"""The todo list at a cut. Each result of the todo tool holds all of it."""

from grokview.store.disk.values import Json, as_dict
from grokview.store.sources.grok.state.change import StateChange, counted
from grokview.store.sources.grok.state.course import Course, Found, within


def todos_at_cut(course: Course, now: Json, change: StateChange) -> Json:
    """Return what takes the place of `now`, which is `{"todos": {ID: todo}}`."""
    results = [record for record in course.find(b"TodosUpdated") if _result(record)]
    if not within(course.dropped + course.revived, results):
        return now
    earlier = within(course.then, results)
    todos = as_dict(_result(earlier[-1]).get("state")).get("todos") if earlier else {}
    if not isinstance(todos, dict):
        change.warnings.append("The log lacks the earlier todo list, so it stays as it is now.")
        return now
    if list(todos.items()) == list(as_dict(now.get("todos")).items()):
        return now
    size = f"to {counted(len(todos), 'item')}" if todos else "emptied"
    change.phrases.append(f"the todo list ({size})")
    return {**now, "todos": todos}


def _result(record: Found) -> Json:
    return as_dict(as_dict(record.update.get("rawOutput")).get("TodosUpdated"))
