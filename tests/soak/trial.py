"""One seed's trial: random steps on a few sessions, then a sweep of rewinds over each."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.rig.grok import Rig
from tests.soak import travel, user
from tests.soak.checks.diffs import check_diffs
from tests.soak.checks.hook import check_hook
from tests.soak.findings import Kind, Report
from tests.soak.prompts import prompt, prompt_with_background_subagent
from tests.soak.sessions import Session
from tests.soak.truth import Author
from tests.soak.world import World

STEP_COUNT = 16
ENOUGH_SESSIONS = 3  # past which only forks are added
SWEPT_PROMPTS = 3  # of each session
GROK_REWIND_MODES = {"conversation_only": 2, "all": 1}


@dataclass(frozen=True)
class Step:
    take: Callable[[World, Session], None]
    weight: int
    extra_if_hard: int = 0
    fewest_turns: int = 1

    def weight_for(self, world: World, session: Session) -> int:
        if len(session.turns) < self.fewest_turns:
            return 0
        if world.profile.is_hard:
            return self.weight + self.extra_if_hard
        return self.weight


def run_trial(home: Path, report: Report) -> None:
    """Run the trial of the report's seed in an empty home."""
    with Rig(home) as rig:
        world = World(rig, report)
        try:
            if world.profile.is_hooked:
                world.grokview.checkpoints("on")
            _start_session(world)
            check_diffs(world)
            for _ in range(STEP_COUNT):
                _take_step(world)
                check_diffs(world)
            _sweep(world)
            if world.profile.is_hooked:
                check_hook(world)
        except Exception:
            report.find(Kind.STOPPED, errors=traceback.format_exc())
        finally:
            world.grok.kill()


def _take_step(world: World) -> None:
    session = world.dice.choice(world.sessions)
    step = world.dice.weighted({step: step.weight_for(world, session) for step in STEPS})
    step.take(world, session)


def _sweep(world: World) -> None:
    """Rewind every session to a few of its prompts, with an undo after each."""
    for session in world.sessions:
        prompts = range(len(session.turns))
        for before in sorted(world.dice.sample(prompts, min(SWEPT_PROMPTS, len(prompts)))):
            travel.rewind_and_undo(world, session, before)


def _start_session(world: World) -> None:
    session = Session(world.grok.new_session(), world.next_session_name())
    world.sessions.append(session)
    prompt(world, session)


def _start_another_session(world: World, _: Session) -> None:
    if len(world.sessions) < ENOUGH_SESSIONS:
        _start_session(world)


def _let_user_edit(world: World, _: Session) -> None:
    user.edit(world, "between turns")


def _let_user_run_git(world: World, _: Session) -> None:
    user.run_git(world)


def _compact(world: World, session: Session) -> None:
    world.report.tell(f"compact {session.name}")
    world.rig.model.summary = f"Summary {world.pen.number()}"
    world.grok.holding(session).compact(session.id)


def _rewind_with_grok(world: World, session: Session) -> None:
    """grok's own rewind is not checked, but grokview has to cope with what it leaves."""
    before = world.dice.randrange(len(session.turns))
    mode = world.dice.weighted(GROK_REWIND_MODES)
    world.report.tell(f"grok rewinds {session.name} to before {before}: {mode}")
    result = world.grok.holding(session).rewind(session.id, before, mode, force=True)
    if not result.get("success"):
        return
    if mode == "all" or before == 0:
        session.murky_paths |= {edit.path for edit in session.edits_from(before)}
    world.truth.observe(Author.GROK_REWIND, f"{session.name} to before {before}")
    session.drop_turns(before)
    session.was_rewound_by_grok = True


STEPS = (
    Step(prompt, weight=38, fewest_turns=0),
    Step(prompt_with_background_subagent, weight=4),
    Step(_let_user_edit, weight=14, extra_if_hard=6),
    Step(_let_user_run_git, weight=4),
    Step(_compact, weight=4),
    Step(_rewind_with_grok, weight=5, extra_if_hard=12),
    Step(travel.rewind, weight=14, extra_if_hard=4),
    Step(travel.rewind_and_undo, weight=5, extra_if_hard=2),
    Step(travel.stack_rewinds_and_undo, weight=0, extra_if_hard=10, fewest_turns=2),
    Step(travel.fork, weight=5),
    Step(travel.fork_into_worktree, weight=4, fewest_turns=2),
    Step(_start_another_session, weight=3),
)
