"""Each screen's text and colours. `pytest --snapshot-update` accepts a change."""

import zlib
from types import SimpleNamespace

import pytest

from grokview.render import phrases
from grokview.store.model import periods
from grokview.store.model.clock import parse_time
from tests.driving import driving

NOW = parse_time("2026-12-25T09:00:00Z")
SCREENS = {
    "picker": ("everyday", [], ["9 prompts", "both rules", "1 subagent", "3 files", "this week"]),
    "search": (
        "everyday",
        ["slash", *"coupon"],
        ["prompt ", " 1 session", "9 prompts", "both rules", "3 files"],
    ),
    "timeline": (
        "everyday",
        ["enter", "g", "right_square_bracket", "right_square_bracket"],
        ["#1 you"],
    ),
    "help": ("everyday", ["question_mark"], ["Open the session"]),
    "details": ("everyday", ["i"], ["Files changed (3)", "subagent"]),
    "model view": ("auto-compacted", ["enter", "v"], ["tokens"]),
    "changes": (
        "everyday",
        ["d", "right_square_bracket", "right_square_bracket"],
        ["· #1 ", "All prompts"],
    ),
    "rewind": ("conflicts", ["r"], ["Conflicts"]),
    "undo": ("conflicts", ["u"], ["Clean"]),
}


@pytest.mark.parametrize(
    ("size", "theme"), [((80, 24), "dark"), ((130, 32), "light")], ids=["narrow", "wide"]
)
@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, size, theme, case, store, snapshot, monkeypatch):
    clock = SimpleNamespace(**{**vars(phrases.time), "time": lambda: NOW})
    monkeypatch.setattr(phrases, "time", clock)
    monkeypatch.setattr(periods, "time", clock)
    recording, keys, awaited = SCREENS[name]
    recorded = case(recording, move=recording == "conflicts")
    if name == "undo":
        store.rewind(store.plan_rewind(recorded.session, 1))
    async with driving(size=size) as ui:
        ui.app.theme = f"grokview-{theme}"
        await ui.sees(" prompt", "#")
        await ui.press(*keys)
        await ui.sees(*awaited)
        await ui.until(lambda: "indexing" not in ui.text)
        if name == "timeline":
            view = ui.app.screen.view
            await ui.until(lambda: view.timeline.palette.highlights)
            await ui.until(lambda: all(t.position in view.stats for t in view.visible_prompts()))
        if name == "changes":
            screen = ui.app.screen
            await ui.until(lambda: screen.diff.is_coloured and not screen._scopes._next_to_count())
        await ui.pilot.pause()
        styles = sorted({str(segment.style) for strip in ui.strips() for segment in strip})
        assert f"{ui.text}\nstyles: {zlib.crc32(str(styles).encode()):08x}" == snapshot
