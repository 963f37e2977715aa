"""Checks that git's index, refs and stash are left alone."""

import contextlib
from collections.abc import Iterator

from tests.soak.findings import Kind
from tests.soak.world import World


@contextlib.contextmanager
def leaving_git_alone(world: World, action: str) -> Iterator[None]:
    before = world.project.git_state()
    yield
    if world.project.git_state() != before:
        world.report.find(Kind.GIT_TOUCHED, action=action)
