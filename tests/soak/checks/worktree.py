"""Checks that a fork's worktree has the files as they were."""

from pathlib import Path

from tests.soak.findings import Kind
from tests.soak.programs import Answer
from tests.soak.project import UNSTORED_FILE
from tests.soak.sessions import Turn
from tests.soak.truth import differing_paths, listed_tokens, read_modes, read_tree, tokens
from tests.soak.world import World


def check_worktree(world: World, answer: Answer, turn: Turn, action: str) -> None:
    """Without checkpoints, a file may be wrong if a warning names it."""
    world.report.count("worktrees")
    cwd = Path(answer.json["cwd"])
    root = cwd.parent if world.project.in_subdirectory else cwd
    wanted = turn.tree
    got = read_tree(root)
    wrong = set(differing_paths(wanted, got))
    if world.profile.is_hooked:
        wrong |= set(differing_paths(turn.modes, read_modes(root)))
        wrong.discard(world.project.from_root(UNSTORED_FILE))
    for path in sorted(wrong):
        kind = Kind.WORKTREE_NAMED if answer.warns_of(path) else Kind.WORKTREE_WRONG
        wanted_tokens = tokens(wanted.get(path))
        got_tokens = tokens(got.get(path))
        world.report.find(
            Kind.WORKTREE_INEXACT if world.profile.is_hooked else kind,
            action=action,
            path=path,
            extra=listed_tokens(got_tokens - wanted_tokens),
            missing=listed_tokens(wanted_tokens - got_tokens),
            story=[str(change) for change in world.truth.changes if change.path == path],
        )
