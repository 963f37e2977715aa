"""Screenshots, goals, errors and background work, as the released grok logs them."""

import json
import re
import struct
import threading
import zlib
from base64 import b64encode

import pytest

from tests.interop.world import OK, cancelled_turn, read, shell, write
from tests.rig.model import Handler, call, say

PLAN = (
    "# Plan: x\n\n## Goal kind\ncode-change\n\n"
    "## Acceptance criteria\n1. a\n\n## Verification plan\n1. b\n"
)


def image(width, height):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    row = b"\0" + b"\x10\x80\xf0" * width
    pixels = chunk(b"IDAT", zlib.compress(row * height))
    data = b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")
    return {"type": "image", "mimeType": "image/png", "data": b64encode(data).decode()}


def texts(world, session, *kinds):
    items = world.cli("show", session, "--json").json["items"]
    return [item["text"] for item in items if item["kind"] in kinds]


def conversation_sent(world):
    """Return the prompts and replies of the model's last request, without what grok injects."""
    return [
        item
        for item in world.rig.model.last_input()
        if item.get("role") == "assistant"
        or (item.get("role") == "user" and "<user_query>" in json.dumps(item))
    ]


@pytest.mark.parametrize("size", [(2560, 1440), (2, 2)])
def test_a_resized_or_dropped_image_is_part_of_its_prompt(world, size):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, [{"type": "text", "text": "Look"}, image(*size)], [say("Seen")])
        agent.prompt(session, "Next", OK)
    before_next = conversation_sent(world)[:-1]
    assert world.cli("show", session, "--json").json["prompt_count"] == 2
    assert world.cli("doctor", session, "--json").json == []

    world.rewind(session, 1)
    with world.rig.agent() as agent:
        agent.load(session, world.workspace)
        assert [point["prompt_preview"] for point in agent.rewind_points(session)] == ["Look"]
        agent.prompt(session, "Go on", OK)
    assert conversation_sent(world)[:-1] == before_next
    assert world.cli("doctor", session, "--json").json == []


def test_calls_of_one_response_that_share_an_id(world):
    world.commit_project({"a.txt": "alpha\n", "b.txt": "beta\n"})
    calls = [shell("sleep 1; printf sl''ow"), read("a.txt"), shell("printf fa''st"), read("b.txt")]
    with world.new_session() as (agent, session):
        agent.prompt(session, "All at once", [one | {"call_id": "call_0"} for one in calls], OK)
    shown = texts(world, session, "tool")
    results = [re.findall("slow|alpha|fast|beta", text) for text in shown]
    assert results == [["slow"], ["alpha"], ["fast"], ["beta"]]


def test_a_goal_is_found_by_its_objective(world):
    world.commit_project()

    def write_plan():
        request = json.dumps(world.rig.model.last_input())
        return [write(re.search(r"/[^` ]*goal/plan-[-\w]+\.md", request)[0], PLAN)]

    with world.new_session() as (agent, session):
        agent.prompt(session, "Talk", OK)
        planning = [write_plan, [say("Planned")]]
        cancelled_turn(agent, session, "/goal feed the tapir", *planning, [write("b.txt", "fed\n")])
    assert session in [hit["id"] for hit in world.cli("search", "tapir", "--json").json]
    assert "/goal feed the tapir" in texts(world, session, "user")
    assert texts(world, session, "event")[0] == "You set a goal: feed the tapir"
    assert world.cli("doctor", session, "--json").json == []


def test_a_background_subagent_ends_after_its_turn(world):
    world.commit_project()
    model = world.rig.model
    answer = model.answer
    may_end = threading.Event()
    woken = threading.Event()

    def with_slow_child(request, is_turn):
        asked = json.dumps(request["input"])
        if is_turn and "Slow check" in asked and "Start it" not in asked:
            may_end.wait(120)
            return [say("All typed")]
        if is_turn and "All typed" in asked:
            woken.set()
        return answer(request, is_turn)

    model.answer = with_slow_child
    spawn = call("spawn_subagent", prompt="Slow check", description="Slow check", background=True)
    with world.new_session() as (agent, session):
        agent.prompt(session, "Start it", [spawn], OK)
        agent.prompt(session, "Talk", OK)
        assert "[subagent: Slow check (running)]" in world.cli("show", session).out
        may_end.set()
        assert woken.wait(120)
    assert "[subagent: Slow check]" in world.cli("show", session).out
    assert texts(world, session, "event") == ["The subagent “Slow check” finished: All typed"]


def test_a_retry_and_an_error_have_their_messages(world):
    statuses = [503, 400]

    class Failing(Handler):
        def do_POST(self):
            if not statuses or "x-grok-turn-idx" not in self.headers:
                super().do_POST()
                return
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_text(statuses.pop(0), json.dumps({"error": {"message": "No walrus"}}))

    world.rig.model.RequestHandlerClass = Failing
    with world.new_session() as (agent, session), pytest.raises(RuntimeError, match="walrus"):
        agent.prompt(session, "Try")
    retry, failure = texts(world, session, "event", "interruption")
    assert re.fullmatch(r"The request failed, so grok tried again .*503.*No walrus", retry)
    assert re.fullmatch(r"The turn failed: .*400.*No walrus", failure)
