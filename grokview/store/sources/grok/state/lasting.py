"""Names the state that cannot go back: goals, workflows and memory."""

from pathlib import Path

from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.state.course import Course, within


def left_by_rewind(directory: Path, course: Course) -> list[str]:
    warnings = []
    if _has_goal(directory) and within(course.dropped, course.find(b'"goal_updated"')):
        warnings.append(
            "The goal stays as those turns left it. If it is set, `/goal clear` in grok ends it."
        )
    if _has_workflows(directory) and within(course.dropped, course.find(b'"workflow_updated"')):
        warnings.append("The workflow runs of those turns stay as they are.")
    return warnings + _memory_warnings(directory, course)


def left_by_fork(directory: Path, course: Course) -> list[str]:
    warnings = []
    if _has_goal(directory) and within(course.then, course.find(b'"goal_updated"')):
        warnings.append("The fork does not take over the session's goal.")
    if _has_workflows(directory) and within(course.then, course.find(b'"workflow_updated"')):
        warnings.append("The fork does not take over the session's workflow runs.")
    return warnings + _memory_warnings(directory, course)


def left_out_of_log(course: Course, lineage: list[Span]) -> list[str]:
    """Warn if a cut fork has todos from branches that grok abandoned, which its log lacks."""
    kept = {span.position for span in lineage}
    abandoned = [span for span in course.then if span.position not in kept]
    if not abandoned or not within(abandoned, course.find(b"TodosUpdated")):
        return []
    return [
        "The fork lacks a branch that grok abandoned, but has what that did to the todo list. "
        "A rewind in the fork may not put the list back exactly."
    ]


def _has_goal(directory: Path) -> bool:
    return (directory / "goal").is_dir()


def _has_workflows(directory: Path) -> bool:
    return (directory / "workflows").is_dir()


def _memory_warnings(directory: Path, course: Course) -> list[str]:
    home = directory.parents[2]
    if not course.dropped or not any((home / name).is_dir() for name in ("memory", "memory-v2")):
        return []
    folders = f"/{home.name}/memory".encode(errors="replace")
    found = within(course.dropped, course.find(b'"memory_', folders))
    if not any(r.kind.startswith("memory_") or r.update.get("kind") == "edit" for r in found):
        return []
    return ["Whatever the later turns saved to grok's memory stays there."]
