"""The picker as it is left open all day: status and the bell, sorting, and the preview."""

import asyncio
import json
import time
from pathlib import Path

import pytest

from grokview.screens import statuses as polling
from grokview.store.api import config_path
from grokview.store.model.clock import rfc3339
from grokview.store.model.status import Status
from tests.driving import driving
from tests.support import Handmade, append, held_open


def ask_permission(made):
    event = {"ts": rfc3339(time.time() - 0.5), "type": "permission_requested", "tool_name": "write"}
    append(made.directory / "events.jsonl", json.dumps(event).encode() + b"\n")


def listed(ui):
    return [row.session.title for row in ui.app.screen.list.rows if hasattr(row, "session")]


async def test_those_that_need_you_are_counted_found_and_rung_for(
    made, home, cli, store, monkeypatch
):
    monkeypatch.setattr(polling, "_POLL_SECONDS", 0.05)
    Path(config_path()).parent.mkdir(parents=True)
    Path(config_path()).write_text("bell = true")
    made.turn("First")
    fork = Handmade(made.cwd, "Fork", parent_session_id=made.id)
    elsewhere = Handmade(home, "Elsewhere")
    monkeypatch.chdir(made.cwd)
    rings = []
    monkeypatch.setattr("grokview.app.GrokView.bell", lambda app: rings.append(app.screen))
    with held_open(fork.directory), held_open(elsewhere.directory):
        async with driving() as ui:
            await ui.sees("○ └ fork", "idle")
            ui.burst("w", "space")
            await ui.told("No session is waiting")
            ask_permission(fork)
            await ui.sees("◆ 1 needs you", "▸ 1 more ◆ needs you", "w who needs you")
            ui.burst("enter")
            await ui.until(lambda: ui.screen_name == "ConversationScreen")
            ask_permission(elsewhere)
            await ui.until(lambda: len(rings) == 2)
            assert rings[1] is ui.app.screen
            ui.burst("escape")
            await ui.sees("◆ 2 need you")
            for waiting in (fork, elsewhere, fork):
                ui.burst("w")
                await ui.until(lambda one=waiting: ui.app.screen.subject().id == one.id)
            await ui.sees("all projects", "◆ Elsewhere", "needs you  Write")
            assert len(rings) == 2
        store.pin(fork.session, on=True)
        assert "★ Fork  [needs you: Write 0:" in cli("list").out
        facts = {one["id"]: (one["pinned"], one["status"]) for one in cli("list", "--json").json}
        assert facts == {fork.id: (True, "waiting"), made.id: (False, None)}


async def test_the_bell_rings_once_for_each_new_need():
    later = time.time() + 60
    old = {"a": Status("waiting", since=1)}
    below = Status("waiting", since=later)
    polls = [
        (old, 0),
        (old | {"b": below._replace(subagent_id="c"), "c": below}, 1),
        (old | {"b": Status("working"), "c": below}, 1),
        ({"a": Status("waiting", since=later)}, 2),
    ]
    rings = []

    class Scripted:
        expected = 0

        async def next(self):
            assert len(rings) == self.expected
            if not polls:
                raise asyncio.CancelledError
            statuses, self.expected = polls.pop(0)
            return statuses

    with pytest.raises(asyncio.CancelledError):
        await polling.ring_for_needs(Scripted(), lambda: rings.append(1))


async def test_sorting_the_preview_and_a_typo(case, workspace, store):
    case("everyday")
    large = Handmade(workspace, "Large", updated_at="2020-01-02T00:00:00Z")
    large.turn("Begin", reply="x" * 900_000)
    large.turn("Count", reply="\n\n".join(f"Line {number}." for number in range(30)))
    new = Handmade(workspace, "New", updated_at="2040-01-01T00:00:00Z")
    cart = "Fix negative cart totals"
    async with driving(size=(80, 24)) as ui:
        await ui.sees("▸ 1 subagent", "Sunday 1 Jan 2040", "shop", "+8 -1")
        assert listed(ui) == ["New", cart, cart, "Large"]
        ui.burst("j")
        await ui.until(lambda: ui.app.screen.subject().title == cart)  # past a heading
        ui.burst("s")
        await ui.until(lambda: "by cost" in ui.text and listed(ui) == [cart, cart, "New", "Large"])
        assert "2040" not in ui.text
        ui.burst("s")
        await ui.sees("by size on disk", "MB", "#1 Count")
        assert listed(ui) == ["Large", cart, cart, "New"]
        ui.burst("tab", "G")
        await ui.sees("Line 29.")
        ui.burst("g")
        await ui.until(lambda: "Line 29." not in ui.text)
        assert ui.app.screen.subject().id == large.id
        store.pin(new.session, on=True)
        ui.app.screen.sessions_changed()
        ui.burst("h", "s")
        await ui.sees("Pinned", "★ New")
        ui.burst(*"/cuopons")
        await ui.sees("searched for “coupons” instead", cart)
