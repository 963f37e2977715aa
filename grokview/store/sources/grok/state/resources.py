"""`resources_state.json`: the todos and the jobs in it change, and all else stays."""

from grokview.store.disk.states import Content
from grokview.store.disk.values import Json, as_dict, as_dicts, encode_document, parse_leniently
from grokview.store.sources.grok.state import jobs
from grokview.store.sources.grok.state.change import JOBS, RESOURCES, TODOS, StateChange, counted
from grokview.store.sources.grok.state.course import Course
from grokview.store.sources.grok.state.todos import todos_at_cut


def take_back_resources(course: Course, content: Content, change: StateChange) -> None:
    document = {} if content is None else parse_leniently(content)
    if document is None:
        change.warnings.append(f"{RESOURCES} is damaged, so todos and scheduled jobs stay.")
        return
    now = as_dict(document.get("state"))
    state = dict(now)
    for key, at_cut in ((TODOS, todos_at_cut), (JOBS, jobs.jobs_at_cut)):
        # grok adds the key when the tool is first used. Without it the log need not be searched.
        if isinstance(now.get(key), dict):
            state[key] = at_cut(course, now[key], change)
    if encode_document(state) != encode_document(now):
        change.files[RESOURCES] = encode_document(document | {"state": state})


def resources_for_fork(content: Content, change: StateChange) -> Content:
    """Return a file with only the todos and the jobs. The rest is about the parent's work."""
    parents = _state_in(content)
    state = {}
    if TODOS in parents:
        state[TODOS] = parents[TODOS]
    if JOBS in parents:
        state[JOBS] = jobs.for_fork(as_dict(parents[JOBS]))
        if state[JOBS]["tasks"]:
            number = counted(len(state[JOBS]["tasks"]), "scheduled job")
            change.warnings.append(
                f"The fork has its own copy of {number}, to run when it is open."
            )
    return encode_document({"state": state}) if state else None


def resources_undone(now: Content, old: Content, written: Json) -> Content:
    """Return the file with a rewind undone, though grok has rewritten it since.

    `written` is the `state` that the rewind left. Whatever differs from it now is newer, and stays.
    """
    document = parse_leniently(now or b"")
    if document is None:
        return now
    state = dict(_state_in(now))
    earlier = _state_in(old)
    if TODOS in earlier and state.get(TODOS) == written.get(TODOS):
        state[TODOS] = earlier[TODOS]
    if JOBS in earlier:
        tasks = _jobs_undone(_jobs_in(state), _jobs_in(earlier), _jobs_in(written))
        state[JOBS] = as_dict(state.get(JOBS)) | {"tasks": tasks}
    undone = document | {"state": state}
    return old if undone == parse_leniently(old or b"") else encode_document(undone)


def own_state(content: Content) -> Json:
    """Return the todos and the jobs of a file, by their keys."""
    return {key: value for key, value in _state_in(content).items() if key in (TODOS, JOBS)}


def _jobs_undone(
    now: dict[str, Json], old: dict[str, Json], written: dict[str, Json]
) -> list[Json]:
    undone = []
    for job_id in old | now:
        if job_id not in written:
            undone.append(now.get(job_id) or old[job_id])
        elif job_id in now and job_id in old:
            as_left = written[job_id]
            unchanged = [name for name in old[job_id] if now[job_id].get(name) == as_left.get(name)]
            undone.append(now[job_id] | {name: old[job_id][name] for name in unchanged})
    return undone


def _state_in(content: Content) -> Json:
    return as_dict(as_dict(parse_leniently(content or b"")).get("state"))


def _jobs_in(state: Json) -> dict[str, Json]:
    return {str(job.get("id")): job for job in as_dicts(as_dict(state.get(JOBS)).get("tasks"))}
