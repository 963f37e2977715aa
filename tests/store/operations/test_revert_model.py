"""Random prompts, reverts, rewinds, undos and forks, against a truth that is kept apart.

A file is a row of slots. The truth is the list of the writes that stand: a slot holds its last.
"""

import asyncio
import random
from itertools import takewhile
from typing import NamedTuple

import pytest

from tests.support import edit

NAMES = ("a.py", "b.py")
SLOTS = 5
USER = -1


class Write(NamedTuple):
    prompt: int
    name: str
    slot: int
    value: str


def text_of(writes, name):
    return "".join(f"def part{slot}():\n{value_of(writes, name, slot)}" for slot in range(SLOTS))


def value_of(writes, name, slot):
    values = [write.value for write in writes if (write.name, write.slot) == (name, slot)]
    return values[-1] if values else f"    old{slot}\n"


class World:
    def __init__(self, store, workspace, seed):
        self.store = store
        self.workspace = workspace
        self.random = random.Random(seed)
        self.writes = []
        self.session = None
        self.prompts = 0
        self.serial = 0
        self.undoable = []  # the writes and the count of prompts from before each operation
        for name in NAMES:
            (workspace / name).write_text(text_of([], name))

    def write(self, prompt):
        """Add a write to the truth, and return the file with its new text."""
        self.serial += 1
        name = self.random.choice(NAMES)
        lines = range(self.random.randint(1, 2))
        value = "".join(f"    new{self.serial}_{line}\n" for line in lines)
        self.writes.append(Write(prompt, name, self.random.randrange(SLOTS), value))
        self.undoable = []
        return name, text_of(self.writes, name)

    async def prompt(self):
        if self.session:
            recording = self.store.continue_recording(self.session)
        else:
            recording = self.store.record(self.workspace)
        async with recording:
            recording.prompt(f"Prompt {self.prompts}")
            for _ in range(self.random.randint(1, 4)):
                edit(recording, *self.write(self.prompts))
            recording.end_turn()
        self.session = self.store.find(recording.session.id)
        self.prompts += 1

    def user_edits(self):
        name, text = self.write(USER)
        (self.workspace / name).write_text(text)

    def revert(self):
        first = self.random.randrange(self.prompts)
        last = self.random.choice([first, first, self.random.randrange(first, self.prompts)])
        plan = self.store.plan_revert(self.session, (first, last))
        self.apply(plan, self.store.revert, lambda write: first <= write.prompt <= last)

    def revert_hunk(self):
        prompt = self.random.randrange(self.prompts)
        file = self.random.choice(self.store.diff(self.session, prompt).files)
        index = self.random.randrange(len(file.hunks))
        above = file.after.data.splitlines()[: file.hunks[index].new_start]
        slot = sum(line.startswith(b"def") for line in above) - 1
        place = (prompt, file.path, slot)
        replaced = file.before.data.split(b"def part")[slot + 1].partition(b"\n")[2].decode()
        earlier = takewhile(lambda write: write[:3] != place, self.writes)
        if replaced != value_of(earlier, file.path, slot):
            return  # what the hunk would bring back has itself been taken out
        plan = self.store.plan_revert(self.session, prompt, hunk=(file, index))
        self.apply(plan, self.store.revert, lambda write: write[:3] == place, exact_status=False)

    def rewind(self):
        before = self.random.randrange(self.prompts)
        plan = self.store.plan_rewind(self.session, before)
        if before and all("merge" in file.states or not file.reason for file in plan.files):
            self.apply(plan, self.store.rewind, lambda write: write.prompt >= before)
            self.prompts = before
        else:
            self.check(plan, lambda write: write.prompt >= before, exact_status=True)

    def check(self, plan, is_taken, exact_status):
        files = {file.path: file for file in plan.files}
        for name in NAMES:
            own = [write for write in self.writes if write.name == name]
            taken = [write for write in own if is_taken(write)]
            if not taken:
                assert name not in files
                continue
            later = [write for write in own[own.index(taken[0]) :] if not is_taken(write)]
            overlaps = any(
                write.slot == gone.slot and own.index(write) > own.index(gone)
                for write in later
                for gone in taken
            )
            file = files[name]
            if overlaps:
                assert (file.status, file.choice_for("merge")) == ("conflict", "keep")
                continue
            assert file.choice_for("merge") != "keep"
            if any(write.prompt == USER for write in later):
                assert file.status == "conflict"
            elif exact_status:
                assert file.status == "clean"

    def apply(self, plan, apply, is_taken, exact_status=True):
        self.check(plan, is_taken, exact_status)
        choices = plan.choices("merge")
        earlier = (list(self.writes), self.prompts)
        for file in plan.files:
            own = [write for write in self.writes if write.name == file.path]
            gone = [write for write in own if is_taken(write)]
            if choices[file.path] == "keep" and exact_status and self.random.random() < 0.5:
                choices[file.path] = "overwrite"
                gone = own[own.index(gone[0]) :]
            if choices[file.path] != "keep":
                self.writes = [write for write in self.writes if write not in gone]
        apply(plan, choices)
        if apply == self.store.rewind or set(choices.values()) - {"keep"}:
            self.undoable.append(earlier)

    def undo(self):
        if self.undoable:
            self.store.undo(self.store.plan_undo(self.session))
            self.writes, self.prompts = self.undoable.pop()

    def fork(self):
        self.session = self.store.fork(self.session).session
        self.undoable = []


async def play(world, steps):
    moves = {
        world.prompt: 5,
        world.revert: 4,
        world.revert_hunk: 3,
        world.user_edits: 1,
        world.rewind: 2,
        world.undo: 2,
        world.fork: 1,
    }
    for move in [world.prompt] * 3 + world.random.choices([*moves], [*moves.values()], k=steps):
        await asyncio.sleep(0.002)  # the log keeps whole milliseconds
        result = move()
        if result:
            await result
        print(move.__name__, world.prompts, world.writes)
        for name in NAMES:
            assert (world.workspace / name).read_text() == text_of(world.writes, name)


@pytest.mark.parametrize("seed", range(3))
def test_files_and_conflicts_are_as_the_truth_has_them(seed, store, workspace):
    asyncio.run(play(World(store, workspace, seed), steps=16))
