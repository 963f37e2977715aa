"""Checks that an undo brings back the project and the session's files, byte for byte."""

from dataclasses import dataclass

from tests.soak.checks.git import leaving_git_alone
from tests.soak.findings import Kind
from tests.soak.sessions import Session
from tests.soak.truth import Modes, Tree, differing_paths, read_modes, read_tree
from tests.soak.world import World


@dataclass(frozen=True)
class State:
    """All that a rewind may write."""

    project: Tree
    modes: Modes
    session: Tree

    @classmethod
    def read(cls, world: World, session: Session) -> "State":
        root = world.project.root
        return cls(read_tree(root), read_modes(root), read_tree(world.rig.session_dir(session.id)))


def check_undo(world: World, session: Session, wanted: State, action: str, kind: Kind) -> None:
    """Undo the last rewind, and report `kind` unless that brings back the wanted state."""
    world.report.tell(f"undo {action}")
    world.report.count("undos")
    with leaving_git_alone(world, f"undo of {action}"):
        answer = world.grokview.undo(session)
    got = State.read(world, session)
    if not answer.was_applied or got != wanted:
        world.report.find(
            kind,
            action=action,
            errors=answer.errors,
            project_files=differing_paths(wanted.project, got.project),
            modes=differing_paths(wanted.modes, got.modes),
            session_files=differing_paths(wanted.session, got.session),
        )
