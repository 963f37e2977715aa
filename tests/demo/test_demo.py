"""The demo's figures are believable, and agree wherever they are shown."""

import time

import pytest

from grokview.demo import demo_store
from grokview.demo.meter import PRICES
from tests.support import tree


def test_a_kept_demo_touches_nothing_else_and_its_figures_agree(cli, home, monkeypatch):
    demo = home.parent / "demo"
    monkeypatch.setenv("GROK_HOME", str(home / "own"))
    cli("--demo", "--home", demo)
    assert tree(home) == {}
    assert cli("doctor", "--home", demo, "--json").json == []
    items = cli("show", "Fix negative cart totals", "--home", demo, "--json").json["items"]
    assert {"compaction", "branch", "subagent", "todo", "interruption"} <= {
        item["kind"] for item in items
    }
    assert len({item["synthetic_reason"] for item in items}) >= 8
    assert "not empty" in cli("--demo", "--home", demo, code=2).err
    check_figures(demo_store(demo))  # here, since writing the demo takes a second


def check_figures(store):
    sessions = store.sessions()
    for session in sessions:
        conversation = store.conversation(session)
        view = conversation.model_view()
        context = conversation.context_tokens
        assert context == pytest.approx(view.tokens + view.tool_tokens, abs=20)
        assert 10_000 < context < view.window

        usage = conversation.usage()
        last = conversation.prompts()[-1]
        requests = sum(entry.kind in ("tool", "assistant") for entry in last.entries())
        assert 0.95 * context < last.usage[0].input_tokens <= requests * context
        prices = PRICES[session.model]
        fresh = usage.input_tokens - usage.cached_tokens
        cost = fresh * prices.input + usage.cached_tokens * prices.cached
        cost += usage.output_tokens * prices.output
        assert usage.cost == pytest.approx(cost / 1e6)

        times = [turn.time for turn in conversation.prompts()]
        assert times == sorted(times)
        assert 1 < session.updated_at - times[-1] < 120
        assert session.created_at < session.updated_at < time.time()

    assert len({time.localtime(session.updated_at).tm_yday for session in sessions}) >= 5
    assert {session.model for session in sessions} == set(PRICES)
    assert len({session.cwd for session in sessions}) >= 3
