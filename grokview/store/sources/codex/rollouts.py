"""Finding a thread's rollouts. Each rewind starts one, and any may be archived or compressed."""

import os
import re
from pathlib import Path
from typing import NamedTuple

FOLDERS = ("sessions", "archived_sessions")

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_NAME = re.compile(
    rf"rollout-(?P<time>.*?)-(?P<thread>{_UUID})(?:_(?P<part>{_UUID}))?\.jsonl(?:\.zst)?"
)


class Rollout(NamedTuple):
    """What a file's name tells of it."""

    path: str
    thread_id: str
    part_id: str  # empty in a thread's first file
    time: str

    @property
    def id(self) -> str:
        """The id by which a later file names this one as its base."""
        return self.part_id or self.thread_id

    @property
    def is_compressed(self) -> bool:
        return self.path.endswith(".zst")


def rollout_named(path: str) -> Rollout | None:
    """Return None if the name is not a rollout's."""
    name = _NAME.fullmatch(os.path.basename(path))
    return Rollout(path, name["thread"], name["part"] or "", name["time"]) if name else None


def root_of(path: str) -> Path:
    """Return the store that a rollout lies in; its own folder if it lies in none."""
    for folder in Path(path).parents:
        if folder.name in FOLDERS:
            return folder.parent
    return Path(path).parent


def rollouts_by_thread(root: Path) -> dict[str, list[Rollout]]:
    """Return each thread's rollouts, the oldest first. The last is its live one."""
    by_id: dict[str, Rollout] = {}
    for folder in FOLDERS:
        for directory, _, names in os.walk(root / folder):
            for name in sorted(names):  # so a file that is being compressed is found plain
                if rollout := rollout_named(os.path.join(directory, name)):
                    by_id.setdefault(rollout.id, rollout)
    threads: dict[str, list[Rollout]] = {}
    for rollout in sorted(by_id.values(), key=_age):
        threads.setdefault(rollout.thread_id, []).append(rollout)
    return threads


def _age(rollout: Rollout) -> tuple[bool, str, str]:
    # A name's time is local, so a rewind's may seem earlier than that of the thread's first file.
    return bool(rollout.part_id), rollout.time, rollout.part_id
