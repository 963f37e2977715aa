"""Checks that a fork's worktree has the files as they were."""

from pathlib import Path

from tests.soak.findings import Kind
from tests.soak.programs import Answer
from tests.soak.truth import Tree, differing_paths, listed_tokens, read_tree, tokens
from tests.soak.world import World


def check_worktree(world: World, answer: Answer, wanted: Tree, action: str) -> None:
    """A file may be wrong only if a warning names it."""
    world.report.count("worktrees")
    cwd = Path(answer.json["cwd"])
    got = read_tree(cwd.parent if world.project.in_subdirectory else cwd)
    for path in differing_paths(wanted, got):
        wanted_tokens = tokens(wanted.get(path))
        got_tokens = tokens(got.get(path))
        world.report.find(
            Kind.WORKTREE_NAMED if answer.warns_of(path) else Kind.WORKTREE_WRONG,
            action=action,
            path=path,
            extra=listed_tokens(got_tokens - wanted_tokens),
            missing=listed_tokens(wanted_tokens - got_tokens),
            story=[str(change) for change in world.truth.changes if change.path == path],
        )
