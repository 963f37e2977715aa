"""Checks a rewind's `others`: the files that changed with no record of who did it."""

from tests.soak.checks.rewind import Rewind
from tests.soak.findings import Kind
from tests.soak.truth import Change
from tests.soak.world import World


def check_others(world: World, rewind: Rewind) -> None:
    """They are left alone, and they include what the dropped turns' commands changed."""
    report = world.report
    for path in sorted(rewind.others):
        if rewind.old_tree.get(path) != rewind.new_tree.get(path):
            report.find(Kind.OTHER_WRITTEN, action=rewind.action, path=path)
    if rewind.mode == "conversation":
        return
    for path, first_change in _changed_by_commands_alone(rewind).items():
        if not _still_differs(world, rewind, path):
            continue
        report.count("others")
        if path not in rewind.others:
            story = [str(change) for change in world.truth.story(first_change)]
            report.find(Kind.OTHER_NOT_LISTED, action=rewind.action, path=path, story=story)


def _changed_by_commands_alone(rewind: Rewind) -> dict[str, Change]:
    """Return a dropped command's first change to each file that no dropped edit touched."""
    dropped = rewind.session.turns[rewind.before :]
    edited = {path for turn in dropped for path in turn.edited_paths}
    first_changes: dict[str, Change] = {}
    for turn in dropped:
        for change in turn.shell_changes:
            if change.before is not None and change.path not in edited:
                first_changes.setdefault(change.path, change)
    return first_changes


def _still_differs(world: World, rewind: Rewind, path: str) -> bool:
    """Whether a file is neither as it was before the first dropped prompt, nor as committed."""
    turn = rewind.session.turns[rewind.before]
    earlier = (turn.tree.get(path), world.project.committed(turn.commit, path))
    return rewind.old_tree.get(path) not in earlier
