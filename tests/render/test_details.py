import re

from grokview.render.details import details_pieces
from grokview.render.lines import plain
from grokview.render.palette import palette_for
from grokview.render.usage_rows import sparkline, usage_line, usage_rows
from tests.support import Handmade

PALETTE = palette_for(True, "#e0e0e0", "#121212")


def test_a_sparkline_fits_its_width():
    assert sparkline([0, 7, 14], 10) == "▁▅█"
    assert sparkline([0, 0, 5, 5], 2) == "▁█"


def shown(store, session):
    """Return the facts and then the table, with single spaces between their columns."""
    details = store.details(session)
    pieces = details_pieces(details, "", store.traits(session), PALETTE)
    lines = [plain(line) for piece in pieces for line in piece.draw(80)]
    lines += [plain(usage_line(row, PALETTE, 80)) for row in usage_rows(details)]
    return [" ".join(line.split()) for line in lines]


def spend(made, prompt, tokens):
    made.prompt(prompt)
    made.reply("Done.")
    made.end(usage={"inputTokens": tokens, "outputTokens": 1, "costUsdTicks": tokens * 10**8})


def test_prompts_have_the_timelines_numbers_after_a_rewind_and_in_a_fork(made, store):
    spend(made, "First", 100)
    made.command("ls")
    spend(made, "Dropped", 200)
    store.rewind(store.plan_rewind(made.session, before=1))
    made.prompts = 1
    spend(made, "Second", 300)
    made.turn("Unmeasured")
    rows = ["#0 First 100 1 $1.00", "#1 Second 300 1 $3.00", "#2 Unmeasured usage not recorded"]
    assert shown(store, made.session)[-4:] == [*rows, "abandoned turns 200 1 $2.00"]
    assert shown(store, store.fork(made.session, before=2).session)[-2:] == rows[:2]


def test_turns_that_usage_json_merges_have_a_row_each(case, store):
    session = case("everyday").session
    rows = [line for line in shown(store, session) if re.match(r"#\d", line)]
    numbers = [f"#{number}" for number in range(store.read(session).prompt_count)]
    assert [row.split()[0] for row in rows] == numbers
    assert rows[3].split()[-3] == "17,118"


def test_the_rows_add_up_to_the_total(made, store):
    spend(made, "First", 100)
    turn = '{"inputTokens": 150, "outputTokens": 3, "costUsdTicks": 15000000000}'
    (made.directory / "usage.json").write_text(f'{{"turns": [{turn}]}}')
    assert shown(store, made.session)[-1] == "outside any prompt 50 2 $0.50"


def test_a_headless_run_is_named(workspace, store):
    assert "run headless" in shown(store, Handmade(workspace, session_kind="headless").session)


def test_relatives_are_named_from_each_side(case, store):
    parent = case("everyday").session
    first = store.fork(parent).session
    store.fork(parent)
    grandchild = store.fork(first).session

    def relations(session):
        return [relative.relation for relative in store.details(session).relatives]

    assert relations(parent) == ["fork", "fork", "subagent"]
    assert relations(first) == ["parent", "fork", "sibling"]
    assert relations(grandchild) == ["parent", "ancestor"]
