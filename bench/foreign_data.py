"""Writes large stores in the formats of Claude Code and Codex, the same for the same arguments.

Line shapes follow sessions that the tools recorded. The first prompt of session S has `firstmarkS`
in it, and its last turn `promptmarkS`, `outputmarkS` and `replymarkS`.
"""

import random
import subprocess
import uuid
from abc import ABC, abstractmethod
from datetime import UTC, datetime

from bench.data import PROSE, SOURCE, line_of

_EPOCH = 1_780_000_000
_SECONDS_BETWEEN_SESSIONS = 900
_COMPACT_EVERY = 60  # turns
_REWIND_EVERY = 110
_REWOUND_TURNS = 3
_PROJECTS = 20
_LONGEST_TEXT = 50_000


class TranscriptWriter(ABC):
    """Every turn thinks, reads two files at once, edits one, runs the tests and replies."""

    def __init__(self, home, number):
        self.home = home
        self.number = number
        self.random = random.Random(f"{type(self).__name__}/{number}")
        self.start = _EPOCH + number * _SECONDS_BETWEEN_SESSIONS
        self.count = 0  # of records, which are a second apart
        self.size = 0
        self.id = self.random_id()
        self.cwd = home / f"project{number % _PROJECTS}"
        self.title = f"{self.tool} {' '.join(self.cut(PROSE, 200).split()[1:6])}"
        self.file = None

    def write(self, size):
        """Write turns until there are so many bytes, with compactions and rewinds among them."""
        if not self.cwd.exists():
            subprocess.run(["git", "init", "--quiet", self.cwd], check=True)
        self.begin()
        self.turn(f"firstmark{self.number} {self.cut(PROSE, 200)}")
        turns = 1
        while self.size < size:
            if turns % _COMPACT_EVERY == 0:
                self.compact(self.cut(PROSE, 3000))
            if turns % _REWIND_EVERY == 0:
                self._abandon_a_branch()
            self.turn(self.cut(PROSE, 200))
            turns += 1
        self.turn(f"promptmark{self.number} {self.cut(PROSE, 200)}", is_last=True)
        self.file.close()

    def _abandon_a_branch(self):
        place = self.place()
        for _ in range(_REWOUND_TURNS):
            self.turn(self.cut(PROSE, 200))
        self.rewind(place)

    def turn(self, prompt, is_last=False):
        output = self.cut(PROSE, 600)
        reply = f"## Result\n\n{self.cut(PROSE, 500)}\n\n```python\n{self.cut(SOURCE, 300)}\n```"
        if is_last:
            output += f" outputmark{self.number}"
            reply += f"\n\nreplymark{self.number}"
        self.prompt(prompt)
        files = {f"src/module{self.random.randrange(200)}.py": self.cut(SOURCE, 2500) for _ in "12"}
        self.read(self.cut(PROSE, 400), files)
        path = self.cwd / f"{self.tool}{self.number}_{self.random.randrange(50)}.py"
        self.edit(path, f"{self.cut(SOURCE, 200)}\n", f"{self.cut(SOURCE, 300)}\n")
        self.run("pytest -q", output)
        self.reply(reply)

    def open(self, path):
        if self.file:
            self.file.close()
        path.parent.mkdir(parents=True, exist_ok=True)
        self.file = path.open("wb")

    def append(self, record):
        self.count += 1
        self.size += self.file.write(line_of(record).encode())

    def now(self):
        moment = datetime.fromtimestamp(self.start + self.count, UTC)
        return moment.strftime("%Y-%m-%dT%H:%M:%S.000Z")

    def cut(self, source, typical):
        """Return a random stretch of the source, of about the typical length."""
        at = self.random.randrange(len(source) - _LONGEST_TEXT)
        length = min(_LONGEST_TEXT, 20 + int(self.random.expovariate(1 / typical)))
        return source[at : at + length].strip() or "Nothing"

    def random_id(self):
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def token(self, length):
        return self.random.randbytes(length // 2).hex()

    @property
    @abstractmethod
    def tool(self): ...

    @abstractmethod
    def begin(self): ...

    @abstractmethod
    def prompt(self, words): ...

    @abstractmethod
    def read(self, thought, files): ...

    @abstractmethod
    def edit(self, path, old, new): ...

    @abstractmethod
    def run(self, command, output): ...

    @abstractmethod
    def reply(self, words): ...

    @abstractmethod
    def compact(self, summary): ...

    @abstractmethod
    def place(self):
        """Return what `rewind` needs to come back to this moment."""

    @abstractmethod
    def rewind(self, place): ...


def diff_lines(old, new):
    return [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
