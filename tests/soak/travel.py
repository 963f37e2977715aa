"""The steps that go back in time with grokview: each runs it, and checks what it did."""

from tests.soak.checks.git import leaving_git_alone
from tests.soak.checks.others import check_others
from tests.soak.checks.rewind import Rewind, check_files
from tests.soak.checks.undo import State, check_undo
from tests.soak.checks.worktree import check_worktree
from tests.soak.findings import Kind
from tests.soak.programs import Answer
from tests.soak.prompts import prompt
from tests.soak.sessions import ExpectedHistory, Session
from tests.soak.truth import Author, read_modes, read_tree
from tests.soak.world import World

MODES = {"all": 3, "files": 2, "conversation": 1}
MODES_TO_UNDO = {"all": 3, "files": 2, "conversation": 0.3}
ON_CONFLICT = {"merge": 2, "keep": 1}
STACKED_ON_CONFLICT = ("merge", "overwrite", "keep")
STACKED_REWINDS = 2

# Phrases of grokview's warnings that the model's history is not exact.
_FROM_THE_LOG = "log still holds"
_NOT_VERBATIM = "word for word"


def rewind(world: World, session: Session) -> None:
    """Rewind for good. If the conversation went back, a prompt shows what the model now gets."""
    before = world.dice.randrange(len(session.turns))
    mode = world.dice.weighted(MODES)
    stays_open = world.profile.is_hard and mode == "files"
    if not stays_open:
        world.grok.close(session)
    done = _checked_rewind(world, session, before, mode)
    if done is None:
        return
    world.truth.observe(Author.GROKVIEW, done.action)
    session.forget_edits(before, done.restored_paths)
    session.murky_paths |= done.removed_folders
    if mode != "files":
        was_warned = done.answer.warns_of(_FROM_THE_LOG, _NOT_VERBATIM)
        session.expected = ExpectedHistory(session.turns[before], was_warned, done.action)
        session.drop_turns(before)
        prompt(world, session)


def rewind_and_undo(world: World, session: Session, before: int | None = None) -> None:
    if before is None:
        before = world.dice.randrange(len(session.turns))
    mode = world.dice.weighted(MODES_TO_UNDO)
    world.grok.close(session)
    state = State.read(world, session)
    done = _checked_rewind(world, session, before, mode)
    if done is None:
        return
    if mode != "files" or State.read(world, session) != state:
        check_undo(world, session, state, done.action, Kind.UNDO_INEXACT)
    world.truth.observe(Author.GROKVIEW, f"undo of {done.action}")


def stack_rewinds_and_undo(world: World, session: Session) -> None:
    """Rewind further and further, then undo each rewind that wrote anything."""
    world.grok.close(session)
    states: dict[str, State] = {}  # by the rewind that followed
    prompts = world.dice.sample(range(len(session.turns)), STACKED_REWINDS)
    for before in sorted(prompts, reverse=True):
        mode = world.dice.choice(list(MODES))
        on_conflict = world.dice.choice(STACKED_ON_CONFLICT)
        action = _describe_rewind(session, before, mode, on_conflict)
        state = State.read(world, session)
        _apply_rewind(world, session, before, mode, on_conflict)
        if State.read(world, session) != state:
            states[action] = state
    for action, state in reversed(states.items()):
        check_undo(world, session, state, action, Kind.STACKED_UNDO_INEXACT)
    world.truth.observe(Author.GROKVIEW, "undos in a row")


def fork(world: World, session: Session) -> None:
    """Fork, and prompt the fork to see what the model gets. It then takes part in the trial."""
    before = world.dice.randint(1, len(session.turns))
    action = f"fork {session.name} --before {before}"
    world.report.tell(action)
    answer = world.grokview.fork(session, before)
    if answer.status:
        world.report.find(Kind.REFUSED, action=action, errors=answer.errors)
        return
    world.report.count("forks")
    forked = session.forked(answer.json["id"], world.next_session_name(), before)
    if before < len(session.turns):
        was_warned = answer.warns_of(_FROM_THE_LOG)
        forked.expected = ExpectedHistory(session.turns[before], was_warned, action)
    world.sessions.append(forked)
    prompt(world, forked)


def fork_into_worktree(world: World, session: Session) -> None:
    before = world.dice.randrange(1, len(session.turns))
    action = f"fork {session.name} --before {before} --worktree"
    world.report.tell(action)
    answer = world.grokview.fork(session, before, "--worktree")
    if answer.status:
        world.report.find(Kind.REFUSED, action=action, errors=answer.errors)
        return
    check_worktree(world, answer, session.turns[before], action)


def _checked_rewind(world: World, session: Session, before: int, mode: str) -> Rewind | None:
    """Rewind and check the files. Return None if grokview refused."""
    on_conflict = world.dice.weighted(ON_CONFLICT)
    answer = _apply_rewind(world, session, before, mode, on_conflict)
    if not answer.was_applied:
        return None
    world.report.count("rewinds")
    from_root = world.project.from_root
    done = Rewind(
        session=session,
        before=before,
        mode=mode,
        on_conflict=on_conflict,
        action=_describe_rewind(session, before, mode, on_conflict),
        answer=answer,
        old_tree=world.truth.tree,
        new_tree=read_tree(world.project.root),
        old_modes=world.truth.modes,
        new_modes=read_modes(world.project.root),
        files={from_root(file["path"]): file for file in answer.json["files"]},
        others={from_root(other["path"]) for other in answer.json.get("others", [])},
    )
    check_files(world, done)
    check_others(world, done)
    return done


def _apply_rewind(
    world: World, session: Session, before: int, mode: str, on_conflict: str
) -> Answer:
    """Run a rewind, tell what it listed, and report a refusal."""
    action = _describe_rewind(session, before, mode, on_conflict)
    world.report.tell(action)
    with leaving_git_alone(world, action):
        answer = world.grokview.rewind(session, before, mode, on_conflict)
    for file in answer.json.get("files", []):
        world.report.tell(f"  {file['action']} {file['path']} ({file['reason'] or 'clean'})")
    for other in answer.json.get("others", []):
        world.report.tell(f"  other {other['path']}")
    if not answer.was_applied:
        world.report.find(Kind.REFUSED, action=action, errors=answer.errors)
    return answer


def _describe_rewind(session: Session, before: int, mode: str, on_conflict: str) -> str:
    return f"rewind {session.name} --before {before} --mode {mode} --on-conflict {on_conflict}"
