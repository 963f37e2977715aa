"""Sends grok a prompt, and sees its turn through to a finish, a cancel or a kill."""

import re
import shlex
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from enum import Enum

from tests.rig.model import call, say
from tests.soak.checks.history import check_history, history_lines
from tests.soak.scripts import Script
from tests.soak.sessions import Session, Turn
from tests.soak.truth import Author
from tests.soak.turns import MOST_SUBAGENT_MOVES, Actor, filled_in, random_moves, spawn_call
from tests.soak.world import World


class Ending(Enum):
    FINISHED = "finished"
    CANCELLED = "cancelled"
    KILLED = "killed"


ENDINGS = {Ending.FINISHED: 77, Ending.CANCELLED: 19, Ending.KILLED: 4}
MOST_MOVES = 4
IN_COMMAND_CHANCE = 0.4  # that a hooked trial cancels during a command

_PATIENCE_SECONDS = 120
_SECONDS_BEFORE_CANCEL = 0.1
_SECONDS_BEFORE_KILL = 0.5  # for grok to write its log
_SECONDS_AFTER_TURN = 0.05
_SECONDS_TO_START_WAITING = 0.3
_TASK_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")


def prompt(world: World, session: Session) -> None:
    """Run one turn of random moves, with a random ending."""
    _Prompt(world, session, world.dice.weighted(ENDINGS)).run()


def prompt_with_background_subagent(world: World, session: Session) -> None:
    """Run two turns. A subagent starts in the first, and makes its moves during the second."""
    subagent = _BackgroundSubagent(world)
    _Prompt(world, session, Ending.FINISHED, subagent.spawn).run()
    _Prompt(world, session, Ending.FINISHED, subagent.wait).run()


class _Prompt:
    def __init__(
        self,
        world: World,
        session: Session,
        ending: Ending,
        set_move: Callable[[Actor], Script] | None = None,
    ) -> None:
        """`set_move` is played after the random moves, and at most one more follows it."""
        self._world = world
        self._session = session
        self._ending = ending
        self._set_move = set_move
        self._has_moved = threading.Event()
        self._is_interrupted = threading.Event()
        self._turn = Turn(
            tag=world.scripts.new_tag(),
            tree=world.truth.tree,
            modes=world.truth.modes,
            commit=world.project.head(),
            follows_grok_rewind=session.was_rewound_by_grok,
        )

    def run(self) -> None:
        world = self._world
        session = self._session
        turn = self._turn
        world.report.tell(
            f"prompt {len(session.turns)} of {session.name}: {turn.tag}, {self._ending.value}"
        )
        world.scripts.add(turn.tag, self._script())
        self._send()
        time.sleep(_SECONDS_AFTER_TURN)
        world.truth.observe(Author.SHELL, f"after {turn.tag}")
        session.turns.append(turn)
        world.report.count("turns")
        if session.expected:
            check_history(world.report, session.expected, turn)
            session.expected = None

    def _send(self) -> None:
        agent = self._world.grok.holding(self._session)
        wait_for_end = agent.begin_prompt(self._session.id, f"Please {self._turn.tag}")
        if self._ending is Ending.FINISHED:
            wait_for_end()
            return
        _wait_for(self._has_moved, "the turn's moves")
        if self._ending is Ending.KILLED:
            time.sleep(_SECONDS_BEFORE_KILL)
            self._world.grok.kill()
        else:
            time.sleep(_SECONDS_BEFORE_CANCEL)
            agent.notify("session/cancel", sessionId=self._session.id)
            wait_for_end()
        self._is_interrupted.set()

    def _script(self) -> Script:
        turn = self._turn
        turn.model_saw = history_lines(self._world.scripts.model_input)[:-1]
        label = f"{turn.tag}, {self._ending.value}"
        actor = Actor(self._world, turn, label, is_killed=self._ending is Ending.KILLED)
        yield from random_moves(actor, 1, MOST_MOVES)
        if self._set_move:
            yield from self._set_move(actor)
            yield from random_moves(replace(actor, may_spawn=False), 0, 1)
        if self._ending is Ending.CANCELLED and self._stops_in_a_command():
            yield from self._hang_in_a_command()
        elif self._ending is not Ending.FINISHED:
            self._has_moved.set()
            _wait_for(self._is_interrupted, "the interruption")
        yield [say(f"Finished {self._world.pen.number()}.")]

    def _stops_in_a_command(self) -> bool:
        world = self._world
        if not world.profile.is_hooked or not world.text_files():
            return False
        return world.dice.chance(IN_COMMAND_CHANCE)

    def _hang_in_a_command(self) -> Script:
        """Change a file with a command that never ends, so that grok reports no end of it."""
        world = self._world
        signal = world.rig.home / f"{self._turn.tag}.running"
        command = filled_in(world, "sed -i '2i {token} sh' {file}")
        world.report.tell(f"  $ {command}, and hang")

        def observe_when_it_hangs() -> None:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not signal.exists() and time.monotonic() < deadline:
                time.sleep(_SECONDS_AFTER_TURN)
            how = f"{self._turn.tag}, interrupted: {command}"
            self._turn.edits += world.truth.observe(Author.SHELL, how, may_be_unproven=True)
            self._has_moved.set()

        threading.Thread(target=observe_when_it_hangs, daemon=True).start()
        hanging = f"{command}; touch {shlex.quote(str(signal))}; sleep {_PATIENCE_SECONDS}"
        yield [call("run_terminal_command", command=hanging, description="Run")]


class _BackgroundSubagent:
    """It moves only while its parent waits, so that every change still has one author."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._task_id = ""
        self._actor: Actor | None = None
        self._may_move = threading.Event()
        self._has_moved = threading.Event()

    def spawn(self, parent: Actor) -> Script:
        self._world.report.tell("  background subagent")
        yield [spawn_call(self._world, self._script(), background=True)]
        model_input = self._world.scripts.model_input
        results = [item for item in model_input if item.get("type") == "function_call_output"]
        self._task_id = _TASK_ID.findall(results[-1]["output"])[0]

    def wait(self, parent: Actor) -> Script:
        self._actor = parent.subagent("background subagent")
        threading.Timer(_SECONDS_TO_START_WAITING, self._may_move.set).start()
        yield [call("get_command_or_subagent_output", task_ids=[self._task_id], timeout_ms=60_000)]
        _wait_for(self._has_moved, "the background subagent")

    def _script(self) -> Script:
        _wait_for(self._may_move, "the next turn")
        yield from random_moves(self._actor, 1, MOST_SUBAGENT_MOVES)
        self._has_moved.set()


def _wait_for(event: threading.Event, what: str) -> None:
    if not event.wait(_PATIENCE_SECONDS):
        raise TimeoutError(f"Waited {_PATIENCE_SECONDS} s for {what}.")
