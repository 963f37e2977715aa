"""The moves within a turn: edits, commands, subagents, and the user working alongside."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from tests.rig.model import Json, call, think
from tests.soak import user
from tests.soak.edits import random_edit
from tests.soak.findings import Kind
from tests.soak.scripts import Script
from tests.soak.sessions import Turn
from tests.soak.truth import Author
from tests.soak.world import World

THINKING_CHANCE = 0.3
MOST_SUBAGENT_MOVES = 3
# Some of these only look as if they might write.
HARMLESS_COMMANDS = (
    "ls",
    "git status --short",
    "git log --oneline --grep fix",
    "git log -1 --format=%h",
    "git stash list",
    "wc -l {file} > /dev/null",
    "grep -c write {file}",
    "cat {file}",
    "true",
)
CHANGING_COMMANDS = {"sed -i '2i {token} sh' {file}": 4, "rm {file}": 1}
# `file` is text, `any` may be binary or a link, `folder` holds `any`, and `new` is not there yet.
HOOKED_COMMANDS = {
    "sed -i '2i {token} sh' {file}": 6,
    "echo {token} >> {file}; exit 1": 2,
    "echo {token} > {new}": 2,
    "rm {any}": 4,
    "rm -r {folder}": 2,
    "mv {any} {new}": 4,
    "mv {any} {file}": 1,
    "mv {folder} {new}": 2,
    "mkdir -p {new}/deep && cp -P {any} {new}/deep/": 1,
    "chmod +x {file}": 2,
    "chmod 640 {file}": 1,
    "ln -s {file} {new}": 2,
    "ln -s {folder} {new}": 1,
    "rm {any} && ln -s nowhere {any}": 1,
    "rm {any} && mkdir {any} && echo {token} > {any}/inner": 1,
    "printf '\\0\\377 {token}\\n' > {new}": 2,
    "printf '\\351 {token}\\n' >> {file}": 2,
    "git stash -u": 2,
    "git stash -u && git stash pop": 1,
    ": > .gitignore": 2,
}


@dataclass(frozen=True)
class Actor:
    """The main agent or a subagent, and the turn that its changes belong to."""

    world: World
    turn: Turn
    label: str
    may_spawn: bool = True
    is_killed: bool = False  # grok's log lags, so it may never say that an edit was made

    def subagent(self, kind: str) -> "Actor":
        return replace(self, label=f"{self.label}, {kind}", may_spawn=False)


@dataclass(frozen=True)
class Move:
    play: Callable[[Actor], Script]
    weight: int
    extra_if_hooked: int = 0
    needs_a_file: bool = False
    spawns: bool = False

    def is_open_to(self, actor: Actor) -> bool:
        if self.needs_a_file and not actor.world.text_files():
            return False
        return actor.may_spawn or not self.spawns

    def weight_for(self, actor: Actor) -> int:
        if actor.world.profile.is_hooked:
            return self.weight + self.extra_if_hooked
        return self.weight


def random_moves(actor: Actor, fewest: int, most: int) -> Script:
    dice = actor.world.dice
    for _ in range(dice.randint(fewest, most)):
        moves = [move for move in MOVES if move.is_open_to(actor)]
        move = dice.weighted({move: move.weight_for(actor) for move in moves})
        yield from move.play(actor)


def spawn_call(world: World, script: Script, **options: object) -> Json:
    """Return a call that starts a subagent, which will follow a script."""
    tag = world.scripts.new_tag()
    world.scripts.add(tag, script)
    return call("spawn_subagent", prompt=f"Do {tag}", description="Help", **options)


def _edit_file(actor: Actor) -> Script:
    world = actor.world
    edit = random_edit(world)
    actor.turn.edited_paths.add(edit.path)
    if world.dice.chance(THINKING_CHANCE):
        yield [think("Hmm."), edit.call]
    else:
        yield [edit.call]
    how = f"{actor.label}: {edit.name}"
    actor.turn.edits += world.truth.observe(Author.GROK, how, may_be_unproven=actor.is_killed)


def _let_user_edit(actor: Actor) -> Script:
    user.edit(actor.world, f"during {actor.turn.tag}")
    yield from ()


def _run_harmless_command(actor: Actor) -> Script:
    yield from _run_command(actor, actor.world.dice.choice(HARMLESS_COMMANDS))


def _run_changing_command(actor: Actor) -> Script:
    commands = HOOKED_COMMANDS if actor.world.profile.is_hooked else CHANGING_COMMANDS
    yield from _run_command(actor, actor.world.dice.weighted(commands))


def _let_user_edit_between_commands(actor: Actor) -> Script:
    yield from _run_changing_command(actor)
    yield from _let_user_edit(actor)
    if actor.world.text_files():
        yield from _run_changing_command(actor)


def filled_in(world: World, template: str) -> str:
    """Return a command, with files of the project in its blanks."""
    paths = {"file": world.project.from_cwd(world.any_file())}
    if world.profile.is_hooked:
        paths["any"] = world.project.from_cwd(world.dice.choice(world.files()))
        folder = os.path.dirname(paths["any"])
        paths["folder"] = folder if folder.strip("./") else "no-such-folder"
        paths["new"] = f"made {world.pen.number()}"
    blanks = {name: shlex.quote(path) for name, path in paths.items()}
    return template.format(**blanks, token=world.pen.token(Author.SHELL))


def _run_command(actor: Actor, template: str) -> Script:
    world = actor.world
    command = filled_in(world, template)
    world.report.tell(f"  $ {command}")
    git_state = world.project.git_state()
    yield [call("run_terminal_command", command=command, description="Run")]
    if "git stash -u" not in command and world.project.git_state() != git_state:
        world.report.find(Kind.GIT_TOUCHED, action=f"the hook, around {command}")
    changes = world.truth.observe(Author.SHELL, f"{actor.label}: {command}")
    if world.profile.is_hooked:
        actor.turn.edits += changes
    else:
        actor.turn.shell_changes += changes


def _spawn_subagent(actor: Actor) -> Script:
    world = actor.world
    world.report.tell("  subagent")
    script = random_moves(actor.subagent("subagent"), 1, MOST_SUBAGENT_MOVES)
    yield [spawn_call(world, script, background=False)]
    world.truth.observe(Author.SHELL, "after a subagent")


def _spawn_worktree_subagent(actor: Actor) -> Script:
    """Its edit is made in another checkout, so no rewind should list it."""
    world = actor.world
    world.report.tell("  subagent in a worktree")
    script = iter([[call("write", file_path="isolated.py", content="isolated\n")]])
    yield [spawn_call(world, script, background=False, isolation="worktree")]
    world.truth.observe(Author.SHELL, "after a subagent in a worktree")


def _do_nothing(actor: Actor) -> Script:
    yield from ()


MOVES = (
    Move(_edit_file, weight=55),
    Move(_let_user_edit, weight=12),
    Move(_run_harmless_command, weight=10, needs_a_file=True),
    Move(_run_changing_command, weight=6, extra_if_hooked=70, needs_a_file=True),
    Move(_let_user_edit_between_commands, weight=0, extra_if_hooked=12, needs_a_file=True),
    Move(_spawn_subagent, weight=8, extra_if_hooked=6, spawns=True),
    Move(_spawn_worktree_subagent, weight=2, spawns=True),
    Move(_do_nothing, weight=7),
)
