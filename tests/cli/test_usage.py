"""`grokview usage`."""

from tests.spending import spend
from tests.support import Handmade


def test_the_table_has_bars_and_says_what_is_unknown(made, cli):
    assert "No turns" in cli("usage").err
    spend(made, 400, 12_000)
    made.time += 86400
    spend(made, 100)
    spend(Handmade(made.cwd, title="No \x1b[2Jprice"), None)
    assert cli("usage").out.splitlines()[:3] == [
        "     $4.00+    12k in  1.2k out  ████████████████████  2026-09-21 Mon",
        "     $1.00     100 in    10 out  █████                 2026-09-22 Tue",
        "     $5.00+    12k in  1.2k out                        total",
    ]
    *_, unknown, _total, _, caveat = cli("usage", "--by", "session").out.splitlines()
    assert unknown.split()[0] == "unknown"
    assert unknown.endswith("No ␛[2Jprice")
    assert caveat.startswith("+ means at least")
    rows = cli("usage", "--by", "session", "--json").json["rows"]
    assert [(row["cost"], row["input_tokens"]) for row in rows] == [(5, 12_100), (None, 100)]


def test_since_takes_an_age_or_a_day(made, cli):
    spend(made, 1)
    made.time += 86400
    spend(made, 2)
    assert cli("usage", "--since", "2026-09-22", "--json").json["total"]["cost"] == 0.02
    assert cli("usage", "--since", "0m", "--json").json["rows"] == []
    assert "Nothing was spent" in cli("usage", "--since", "0m").err
    assert "7d" in cli("usage", "--since", "soon", code=2).err
