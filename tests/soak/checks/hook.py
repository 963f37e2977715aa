"""Checks that the hook ran without a problem, and unseen by the model."""

import json

from tests.soak.findings import Kind
from tests.soak.world import World

_TRACES = ("grokview", "hook feedback", "traceback")


def check_hook(world: World) -> None:
    status = world.grokview.checkpoints("status").json
    problems = [status["problem"], *(workspace["problem"] for workspace in status["workspaces"])]
    if not status["enabled"] or not status["bytes"] or any(problems):
        world.report.find(Kind.HOOK_FAILED, status=status)
    sent = json.dumps([request.get("input") for request in world.rig.model.requests]).lower()
    if seen := [trace for trace in _TRACES if trace in sent]:
        world.report.find(Kind.HOOK_SEEN, words=seen)
