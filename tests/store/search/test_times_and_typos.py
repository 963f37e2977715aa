"""`since:` and `until:`, and the typos that the picker's search forgives."""

import contextlib

from grokview.store.model.clock import parse_time
from grokview.store.search.query import parse_query
from tests.support import Handmade


def test_until_a_date_includes_that_whole_local_day(in_new_york, workspace, store, cli):
    """The clocks go back on that day, so it has 25 hours."""
    Handmade(workspace, "Cart before", updated_at="2026-10-31T23:59:59-04:00")
    Handmade(workspace, "Cart late", updated_at="2026-11-01T23:59:59.9-05:00")
    Handmade(workspace, "Cart after", updated_at="2026-11-02T00:00:00-05:00")

    def found(query):
        return sorted(hit.session.title.removeprefix("Cart ") for hit in store.search(query))

    assert found("cart until:2026-11-01") == ["before", "late"]
    assert found("UNTIL:2026-11-01 since:2026-11-01") == ["late"]
    assert found("until:2026-11-01T12:00") == ["before"]
    assert found("until:9999-12-31") == ["after", "before", "late"]
    assert found("until:1970-01-01") == found("until:9999y") == []
    assert [hit["title"] for hit in cli("search", "until:2026-10-31", "--json").json] == [
        "Cart before"
    ]
    assert "until: takes an age" in store.answer("cart until:soon", 5).advice
    assert "earlier than since:" in store.answer("since:1d until:2d", 5).advice


def test_until_an_age_or_a_named_day():
    now = parse_time("2026-12-25T09:00:00Z")
    midnight = parse_time("2026-12-25T00:00:00Z")
    assert parse_query("until:2h", now).until == now - 7200
    assert midnight - 0.001 < parse_query("until:yesterday", now).until < midnight
    assert now < parse_query("until:today", now).until < midnight + 86400
    assert not parse_query("cart until:", now).is_filtered


FORGIVEN = {
    "negetive": "negative",
    "negtive": "negative",
    "negattive": "negative",
    "ngeative": "negative",
    "egative": "negative",
    "negativ totls": "negativ totals",
    "negtaiv": "negativ",
    "crat disocunt": "cart discount",
    '"clamp teh"': '"clamp the"',
    "tracebakc tool:grep": "traceback",
    "clamp form": "clamp from",
    "parseHtlm": "parseHtml",
    "корзниа": "корзина",
}
NOT_FORGIVEN = ["ngeatvie", "1243", "xy", "negtive tool:nosuch", "negtive until:2001-01-01"]


async def test_a_typo_is_forgiven_only_when_nothing_else_matches(workspace, store):
    made = Handmade(workspace, "Negative cart totals")
    made.turn("Apply the discount from order 1234", reply="I clamp the sum in parse_html. Корзина")
    made.call("grep", {}, output="Traceback")
    Handmade(workspace, "A card form")
    assert store.search("negtive") == []
    with contextlib.closing(store.searcher()) as searcher:
        for typed, meant in FORGIVEN.items():
            await searcher.find(typed, [], forgiving=True)
            assert searcher.searched_instead == meant
            assert [hit.session.id for hit in searcher.hits] == [made.id]
            assert searcher.pattern(typed).search(meant)
        for typed in NOT_FORGIVEN:
            await searcher.find(typed, [], forgiving=True)
            assert (searcher.hits, searcher.searched_instead) == ([], "")
        await searcher.find("card", [], forgiving=True)
        assert [hit.session.title for hit in searcher.hits] == ["A card form"]
        assert not searcher.searched_instead
