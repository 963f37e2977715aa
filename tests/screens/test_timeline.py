from textual import events

from grokview.screens.places import Spot
from grokview.store.model.status import Status
from tests.driving import driving


def explore(made):
    made.prompt("Look around")
    for name in ("a.py", "b.py", "a.py"):
        made.call("read_file", {"target_file": name}, output=f"a needle in {name}, a needle")
    made.call("read_file", {"target_file": "gone.py"}, output="No such file", status="failed")
    made.call("grep", {"pattern": "hay"}, output="stack")


def mouse(ui, kind, text, past=0):
    lines = ui.text.split("\n")
    y = max(y for y, line in enumerate(lines) if text in line)
    x = lines[y].index(text) + past
    ui.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))


async def test_a_run_is_one_row_that_grows_unfolds_and_is_searched(made):
    explore(made)
    async with driving(made.session, size=(80, 24)) as ui:
        await ui.sees("Read 2 files, searched 1", "✗ Read gone.py", "No such file")
        assert "Read b.py" not in ui.text
        assert "Prompts" not in ui.text
        made.call("read_file", {"target_file": "c.py"}, output="the last needle")
        made.reply("One needle more.")
        made.end(elapsed_ms=72_000, usage={"inputTokens": 1, "costUsdTicks": 1_100_000_000})
        await ui.sees("Read 3 files, searched 1", "1m 12s · $0.11")
        ui.burst("z", "k", "k")
        await ui.sees("the last needle")
        ui.burst("z")
        await ui.until(lambda: "Read c.py" not in ui.text)
        assert ui.app.screen.timeline.selected.members
        ui.burst("/", *"needle", "enter", "n", "n")
        await ui.sees("3 of 8", "a needle in b.py")
        made.turn("Another needle")
        await ui.sees("3 of 9")
        ui.burst("N", "N", "N")
        await ui.sees("9 of 9", "#1 you")
        ui.burst("G")
        await ui.sees("2.0s · cost unknown")


async def test_it_opens_at_a_call_in_a_run_and_shows_the_status(made):
    explore(made)
    async with driving(size=(80, 24)) as ui:
        statuses = {made.id: Status("waiting", "rm -rf build")}
        ui.app.context.statuses._watcher.poll = lambda: statuses
        ui.app.open_timeline(Spot(made.session, 0, call_id="call_2"))
        await ui.sees("a needle in b.py", "◆ needs you  rm -rf build")
        assert ui.app.screen.timeline.selected.tool.id == "call_2"


async def test_the_outline_takes_the_focus_and_a_drag_copies(made):
    made.turn("First", reply="Alpha beta")
    made.turn("Second", reply="Gamma delta")
    async with driving(made.session, size=(80, 24)) as ui:
        await ui.sees("Gamma delta", "cost unknown")
        mouse(ui, events.MouseDown, "beta")
        mouse(ui, events.MouseMove, "Gamma")
        mouse(ui, events.MouseUp, "Gamma", past=4)
        await ui.told("Copied the selection")
        first, *_, prompt, _, last = ui.app.clipboard.split("\n")
        assert [first, prompt, last] == ["beta", "#1 you  Second", "Gamma"]
        ui.burst("tab", "k")
        await ui.sees("Prompts", "Timeline · #0 First")
        assert ui.app.screen.view.outline_pane.is_in_focus
        ui.burst("o")
        await ui.until(lambda: "Prompts" not in ui.text)
        assert ui.app.screen.view.timeline_pane.is_in_focus
