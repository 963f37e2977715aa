import json

import pytest

from grokview.store import Store
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.session_usage import session_usage
from tests.cases import NAMES
from tests.support import patch_json


def view_of(session):
    return Store().conversation(session).model_view()


def test_a_pruned_result_opens_at_full_length(case):
    view = view_of(case("pruned").session)
    pruned = [item for item in view.items if item.state == "pruned"]
    assert pruned[0].original() == "1→END\n"
    assert sum(view.breakdown().values()) == view.tokens > 0


def test_what_would_be_trimmed_or_filled_in(case, cli):
    recorded = case("auto-compacted")
    for _ in range(2):
        with open(recorded.chat, "a") as chat:
            chat.write('{"type":"user","content":[],"synthetic_reason":"system_reminder"}\n')
    patch_json(recorded.directory / "signals.json", contextWindowTokens=1000)
    items = cli("show", recorded.id, "--model-view", "--json").json["items"]
    assert [len(item["text"]) for item in items if item["state"] == "trimmed"] == [3015, 3015]
    assert view_of(case("crashed").session).items[-1].state == "filler"


def test_a_summary_opens_its_segment(case):
    view = view_of(case("compacted").session)
    (summary,) = [item for item in view.items if item.is_summary]
    assert "Summary written after step 5" in summary.original()


WITH_USAGE_FILE = [name for name in NAMES if name != "everyday-1.0.5"]
WITH_BACKGROUND_WORK = ("planned", "woken")  # whose tokens the log does not have


@pytest.mark.parametrize("name", WITH_USAGE_FILE)
def test_the_totals_are_those_that_grok_stored(name, case):
    directory = case(name).directory
    stored = json.loads((directory / "usage.json").read_text())["session"]
    usage = session_usage(directory, LogIndex.of(directory).outline)
    assert usage.input_tokens == stored["inputTokens"]


@pytest.mark.parametrize(
    "name", [name for name in WITH_USAGE_FILE if name not in WITH_BACKGROUND_WORK]
)
def test_the_log_gives_the_totals_that_grok_stored(name, case):
    directory = case(name).directory
    stored = json.loads((directory / "usage.json").read_text())["session"]
    (directory / "usage.json").unlink()
    usage = session_usage(directory, LogIndex.of(directory).outline)
    assert (usage.input_tokens, usage.cost) == (
        stored["inputTokens"],
        stored["costUsdTicks"] / 10**10,
    )


def test_inherited_turns_and_subagents_count_once(case, store):
    recorded = case("everyday")
    own = Store().details(recorded.session)
    store.fork(store.fork(recorded.session).session, before=3)
    details = Store().details(recorded.session)
    assert (details.family_size, details.family_usage.cost) == (4, own.usage.cost)
    assert [file.path for file in store.changes(details.conversation).of_all().files] == [
        "README.md",
        "shop/cart.py",
        "shop/coupons.py",
    ]
    assert len(Store().details(case("forked").session).family_usage.turns) == 4


def test_unknown_cost_is_not_zero(made):
    made.prompt("First")
    made.end(usage={"inputTokens": 5})
    assert Store().details(made.session).usage.cost is None
    made.prompt("Second")
    made.end(usage={"inputTokens": 5, "costUsdTicks": 10**10})
    usage = Store().details(made.session).usage
    assert (usage.cost, usage.cost_is_partial) == (1, True)
