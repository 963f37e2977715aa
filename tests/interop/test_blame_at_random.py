"""Random sessions of the released grok, with each line's writer held against the truth.

No two lines are alike, and each names the prompt that wrote it. So the truth is in the files.
"""

import random

import pytest

from grokview.store import Store, StoreError
from tests.interop.world import OK, delegate, edit, shell, write

pytestmark = pytest.mark.interop

STEPS = 22


class Play:
    def __init__(self, world, seed):
        self.world = world
        self.chance = random.Random(seed)
        self.store = Store(world.home / ".grok")
        self.sessions = []  # the oldest first
        self.step = 0
        self.taken_back = set()  # lines that a rewind took out of one file, but a copy may have

    def pick(self):
        """Return a file's name, and one of its lines."""
        path = self.chance.choice(sorted(self.world.workspace.glob("*.txt")))
        return path.name, self.chance.choice(path.read_text().splitlines())

    def lines(self):
        paths = self.world.workspace.glob("*.txt")
        return {(path.name, text) for path in paths for text in path.read_text().splitlines()}

    def prompt(self):
        name, old = self.pick()
        new = f"p{self.step} wrote this."
        whole = self.world.text(name).replace(old, f"{old}\n{new}")
        other = f"f{self.step}.txt"
        replies = self.chance.choice(
            [
                [[edit(name, old, new)]],
                [[edit(name, old, f"{new}\n{old}")]],
                [[write(self.world.workspace / name, whole)]],
                [[delegate("Help")], [edit(name, old, new)], OK],
                [[shell(f"sed -i 's/^{old}$/{new}/' {name}")]],
                [[shell(f"cat >> {name} <<E\n{new}\nE")]],
                [[shell(f"mv {name} {other}")]],
                [[shell(f"cp {name} {other}")], [edit(other, old, new)]],
                [[shell("git stash -uq")], [shell("git stash pop -q")]],
            ]
        )
        with self.world.rig.agent() as agent:
            if len(self.sessions) < 2:
                self.sessions.append(agent.new_session(self.world.workspace))
                session = self.sessions[-1]
            else:
                session = self.chance.choice(self.sessions)
                agent.load(session, self.world.workspace)
            agent.prompt(session, f"p{self.step}", *replies, OK)
        return replies[0]

    def by_hand(self):
        name, old = self.pick()
        new = f"user{self.step} typed this."
        self.world.replace(name, old, self.chance.choice([new, f"{old}\n{new}"]))
        return name

    def go_back(self):
        session = self.store.find(self.chance.choice(self.sessions))
        count = self.store.read(session).prompt_count
        how = self.chance.choice(["all", "conversation", "files", "revert", "fork"])
        prompt = self.chance.randrange(max(1, count))
        try:
            if how == "fork":
                self.sessions.append(self.store.fork(session).session.id)
            elif how == "revert":
                plan = self.store.plan_revert(session, prompt)
                self.store.revert(plan, plan.choices("merge"))
            else:
                plan = self.store.plan_rewind(session, prompt, how)
                before = self.lines()
                self.store.rewind(plan, plan.choices("merge"))
                self.taken_back |= {text for _, text in before - self.lines()}
        except StoreError as error:  # there was nothing to take back
            return str(error)
        return how, session.id, prompt

    def true_writers(self):
        """Return, by its text, each prompt that a session still has, in the oldest that has it."""
        found = {}
        for session in self.sessions:
            for entry in self.store.read(self.store.find(session)).entries:
                if entry.starts_turn and not entry.abandoned:
                    found.setdefault(entry.text, (session, entry.prompt_index))
        return found

    def check(self):
        writers = self.true_writers()
        for path in self.world.workspace.glob("*.txt"):
            for line in self.store.blame(path):
                if line.session_id is None and line.text in self.taken_back:
                    continue
                prompt = line.text.split()[0]
                if prompt in writers or not prompt.startswith("p"):
                    found = (line.session_id, line.prompt_index)
                    assert found == writers.get(prompt, (None, None)), (path.name, line)
                else:
                    assert line.abandoned, (path.name, line)


@pytest.mark.parametrize("seed", [1])
def test_every_line_has_its_true_writer(world, seed):
    world.commit_project(
        {f"{name}.txt": "".join(f"old {name} {n}.\n" for n in range(8)) for name in "ab"}
    )
    world.cli("checkpoints", "on")
    play = Play(world, seed)
    for play.step in range(STEPS):
        moves = [play.prompt, play.prompt, play.prompt, play.by_hand, play.go_back]
        move = play.chance.choice(moves) if play.step > 2 else play.prompt
        print(play.step, move())
        play.check()
