"""Sessions with usage, written by hand."""

import json
import shutil

from grokview.store.model.clock import rfc3339
from tests.support import Handmade, patch_json

CENT = 10**8


def usage(cents, tokens=100, **fields):
    figures = {"inputTokens": tokens, "outputTokens": tokens // 10, "modelCalls": 1, "numTurns": 1}
    cost = {} if cents is None else {"costUsdTicks": cents * CENT}
    return figures | cost | fields


def spend(made, cents, tokens=100, **fields):
    made.prompt("Work")
    made.end(prompt_id=f"{made.id}/{made.time}", usage=usage(cents, tokens, **fields))
    patch_json(made.directory / "summary.json", updated_at=rfc3339(made.time))


def store_turn(made, cents, tokens, **fields):
    """Add a turn that ends now to `usage.json`."""
    path = made.directory / "usage.json"
    turns = json.loads(path.read_text())["turns"] if path.exists() else []
    turn = usage(cents, tokens, endedAt=rfc3339(made.time), **fields)
    del turn["numTurns"]
    path.write_text(json.dumps({"turns": [*turns, turn]}))


def begun_by(parent, **summary):
    parent.time += 1
    child = Handmade(parent.cwd, created_at=rfc3339(parent.time), **summary)
    child.time = parent.time
    return child


def fork_of(parent):
    fork = begun_by(parent, title="Fork", parent_session_id=parent.id, session_kind="fork")
    fork.prompts = parent.prompts
    shutil.copy(parent.log, fork.log)
    return fork


def subagent_of(parent):
    child = begun_by(parent, session_kind="subagent")
    (parent.directory / "subagents" / child.id).mkdir(parents=True)
    parent.update("subagent_spawned", child_session_id=child.id)
    return child
