"""What a revert would do to each file. It is a rewind's plan for the file, less the later work."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from grokview.store.files.history import Period
from grokview.store.files.selection import Selection
from grokview.store.files.trail import Change
from grokview.store.model.changes import Choice, FileChange
from grokview.store.model.phrases import prompt_numbers
from grokview.store.model.workspace import Workspace
from grokview.store.operations.file_changes import plan_change

_MOST_NAMED = 12
_CHOICES: tuple[Choice, ...] = ("keep", "merge", "overwrite")


def plan_file(selection: Selection, period: Period, workspace: Workspace) -> FileChange | None:
    """Return None for a file that has nothing of the selection left in it."""
    without = selection.without_agent
    if without and selection.now and without.matches(selection.now):
        return None
    file = plan_change(selection, period, workspace)
    if file is None:
        return None
    # A version from git or from an earlier turn is a rewind's to offer.
    states = dict(file.states)
    states.pop("earlier", None)
    if file.offer:
        del states["overwrite"]
    reason = file.reason
    if reason is None and without is None:
        reason = "changed_later"
    elif reason is None and without:
        states["overwrite"] = period.earlier.with_mode(selection.path, without)
    own = {text for change in selection.selected for text in (*change.parallel, change.command)}
    return replace(
        file,
        commands=tuple(text for text in file.commands if text in own),
        reason=reason,
        states=states,
        offer="",
        earlier_source="",
        later_work=_in_words(selection.later_work),
    )


def _in_words(changes: Sequence[Change]) -> str:
    prompts = {change.prompt_index for change in changes if change.author == "agent"}
    parts = []
    if numbers := sorted(prompt for prompt in prompts if prompt is not None):
        parts.append(f"what {prompt_numbers(numbers)} did to it")
    if None in prompts:
        parts.append("what an abandoned turn did to it")
    if any(change.author == "unknown" for change in changes):
        parts.append("changes that may be yours")
    return ", and ".join(parts)


def listed(names: Iterable[str]) -> str:
    """Return "a", "a and b", or "a, b and c". A long list ends with a count."""
    words = list(names)
    if len(words) > _MOST_NAMED:
        words[_MOST_NAMED - 1 :] = [f"{len(words) - _MOST_NAMED + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def with_renames_tied(files: Sequence[FileChange], renames: dict[str, str]) -> list[FileChange]:
    """Give both ends of each rename the same choices. `renames` has the new name by the old."""
    by_name = {file.path: file for file in files}
    for old_name, new_name in renames.items():
        if old_name in by_name and new_name in by_name:
            old = by_name[old_name]
            new = by_name[new_name]
            by_name[old_name] = _tied(old, new)
            by_name[new_name] = _tied(new, old)
    return list(by_name.values())


def _tied(file: FileChange, other: FileChange) -> FileChange:
    if not file.reason and not other.reason:
        return replace(file, goes_with=other.path)
    states = {
        choice: file.states[choice if file.reason or choice == "keep" else "overwrite"]
        for choice in _CHOICES
        if all(choice in end.states or not end.reason for end in (file, other))
    }
    return replace(
        file,
        reason=file.reason or "other_end_of_rename",
        states=states,
        goes_with=other.path,
    )
