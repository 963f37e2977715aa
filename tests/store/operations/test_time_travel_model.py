"""Random histories, against a simple model of what must survive."""

import copy
import random
from dataclasses import dataclass, field

import pytest

from grokview.store import Call
from tests.support import edit, read_jsonl, tree

FILES = ("a.txt", "b.txt", "sub/c.txt")


@dataclass
class Turn:
    text: str
    summary_after: str | None = None
    files_before: dict = field(default_factory=dict)  # grok's lines, before this turn's edits


@dataclass
class Model:
    turns: list = field(default_factory=list)
    groks: dict = field(default_factory=dict)  # each file's first line

    def context(self):
        """The latest summary, and the turns since."""
        compacted = [n for n, turn in enumerate(self.turns) if turn.summary_after]
        since = compacted[-1] + 1 if compacted else 0
        summary = self.turns[since - 1].summary_after if compacted else None
        return summary, [turn.text for turn in self.turns[since:]]


class Run:
    def __init__(self, store, workspace, seed):
        self.store, self.workspace, self.random = store, workspace, random.Random(seed)
        self.model, self.users, self.undoable, self.count = Model(), {}, [], 0

    async def start(self):
        for name in FILES:
            (self.workspace / name).parent.mkdir(exist_ok=True)
            self.model.groks[name], self.users[name] = "start", "start"
            (self.workspace / name).write_text(self.content(name))
        async with self.store.record(self.workspace) as recording:
            self.session = recording.session

    def content(self, name):
        return f"grok {self.model.groks[name]}\n1\n2\n3\nuser {self.users[name]}\n"

    def unique(self, word):
        self.count += 1
        return f"{word}{self.count}"

    async def prompt(self):
        turn = Turn(self.unique("prompt"), files_before=dict(self.model.groks))
        async with self.store.continue_recording(self.session) as recording:
            recording.prompt(turn.text)
            call = Call.of("read_file", target_file="x")
            recording.respond(thought=f"thought of {turn.text}", calls=[call])
            recording.tool_result(call, f"result of {turn.text}")
            for name in self.random.sample(FILES, self.random.randrange(3)):
                self.model.groks[name] = self.unique("edit")
                edit(recording, name, self.content(name))
            recording.respond(f"reply to {turn.text}")
            recording.end_turn(self.random.choice(["end_turn", "end_turn", "cancelled"]))
        self.model.turns.append(turn)
        self.undoable = []

    async def user_edit(self):
        name = self.random.choice(FILES)
        self.users[name] = self.unique("mine")
        (self.workspace / name).write_text(self.content(name))
        self.undoable = []

    async def compact(self):
        if self.model.turns:
            summary = self.model.turns[-1].summary_after = self.unique("summary")
            async with self.store.continue_recording(self.session) as recording:
                recording.compact(summary)
            self.undoable = []

    async def rewind(self):
        model = self.model
        if not model.turns:
            return
        before = self.random.randrange(len(model.turns))
        mode = self.random.choice(["all", "all", "conversation", "files"])
        state = copy.deepcopy(model), tree(self.workspace, self.session.directory)
        plan = self.store.plan_rewind(self.session, before, mode)
        self.store.rewind(plan, plan.choices("merge"))
        if mode != "conversation":
            model.groks = dict(model.turns[before].files_before)
            for turn in model.turns[before:]:
                turn.files_before = dict(model.groks)
        if mode != "files":
            del model.turns[before:]
        if tree(self.workspace, self.session.directory) != state[1]:
            self.undoable.append(state)

    async def undo(self):
        if self.undoable:
            self.store.undo(self.store.plan_undo(self.session))
            self.model, files = self.undoable.pop()
            assert tree(self.workspace, self.session.directory) == files

    async def fork(self):
        before = self.random.randint(0, len(self.model.turns))
        fork = self.store.fork(self.session, before=before).session
        self.check_session(fork, Model(self.model.turns[:before]))
        if before == len(self.model.turns):
            self.session, self.undoable = fork, []

    def check_session(self, session, model):
        entries = self.store.read(session).entries
        assert [e.text for e in entries if e.starts_turn and not e.abandoned] == [
            t.text for t in model.turns
        ]
        items = read_jsonl(session.directory / "chat_history.jsonl")
        summary, prompts = model.context()
        said = [item["content"][0]["text"] for item in items if item["type"] == "user"]
        assert [text.rpartition("\n")[2] for text in said if "Summary:" in text] == [
            summary
        ] * bool(summary)
        thoughts = [item["summary"][0]["text"] for item in items if item["type"] == "reasoning"]
        assert thoughts == [f"thought of {text}" for text in prompts]
        texts = [item["content"] for item in items if item["type"] in ("assistant", "tool_result")]
        assert [text for text in texts if text.startswith("reply")] == [
            f"reply to {p}" for p in prompts
        ]
        assert all(f"result of {text}" in texts for text in prompts[-10:])

    def check(self):
        self.check_session(self.session, self.model)
        assert {n: (self.workspace / n).read_text() for n in FILES} == {
            n: self.content(n) for n in FILES
        }


@pytest.mark.parametrize("seed", range(25))
async def test_random_histories(seed, store, workspace):
    run = Run(store, workspace, seed)
    await run.start()
    steps = [run.prompt] * 5 + [
        run.user_edit,
        run.compact,
        run.rewind,
        run.rewind,
        run.undo,
        run.fork,
    ]
    for _ in range(30):
        await run.random.choice(steps)()
        run.check()
