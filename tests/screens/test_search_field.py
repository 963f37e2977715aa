"""Typing in the picker's search and in the timeline's find."""

import pytest

from tests.driving import driving
from tests.hostile import LIVE
from tests.support import tree

either_screen = pytest.mark.parametrize("opening", [[], ["enter"]], ids=["picker", "timeline"])


def field(ui):
    return ui.app.screen.query_one("#field")


@either_screen
async def test_a_burst_of_keys_arrives_whole_and_in_order(opening, case):
    recorded = case("everyday")
    before = tree(recorded.directory.parent)
    async with driving() as ui:
        await ui.sees("9 prompts")
        ui.burst(*opening)
        for _ in range(3):
            ui.burst(*"/egativq", "backspace", *"e cart", "home", "n", "end", "?")
            await ui.sees("/ negative cart?")
            assert len(ui.app.screen_stack) == 2 + len(opening)
            ui.burst("escape")
            await ui.until(lambda: not field(ui).is_editing)
            assert field(ui).text == ""
    assert tree(recorded.directory.parent) == before


async def test_enter_at_the_end_of_a_burst_acts_on_the_whole_text(case):
    recorded = case("everyday")
    case("rewound")
    async with driving() as ui:
        await ui.press("slash", *"coupon")
        await ui.sees(" 1 session")
        await ui.until(lambda: "indexing" not in ui.text)
        ui.burst("escape", *"/negative cart", "enter")
        await ui.until(lambda: ui.screen_name == "ConversationScreen")
        assert ui.app.screen.subject().id == recorded.id
        timeline = ui.app.screen.timeline
        ui.burst(*"/summarise what", "enter")
        await ui.until(lambda: timeline.selected.text.startswith("Thanks. Summarise what"))
        assert timeline.pattern.pattern == r"summarise\s+what"


@either_screen
async def test_a_paste_is_one_inert_line(opening, case):
    case("everyday")
    async with driving() as ui:
        await ui.press(*opening, "slash")
        ui.paste("one\r\n\ttwo \x1b[31m\x9b\u202e[bold]\n")
        await ui.sees("/ one two ␛[31m", "[bold]")
        assert not LIVE.search(ui.text)
        ui.paste("x" * 200 + "the end")
        await ui.sees("xthe end")
        await ui.press("home")
        await ui.sees("/ one two")
        ui.paste("x" * 100_000)
        await ui.until(lambda: len(field(ui).text) == 500)
        await ui.until(lambda: "indexing" not in ui.text)


async def test_the_arrows_move_the_list_and_tab_returns_to_it(case):
    case("everyday")
    case("rewound")
    async with driving() as ui:
        await ui.sees("9 prompts")
        await ui.click_on("/ search")
        await ui.until(lambda: field(ui).is_editing)
        await ui.press(*"since:2000-01-01")
        await ui.sees(" 3 sessions", "↑↓ move")
        await ui.until(lambda: "indexing" not in ui.text)
        await ui.press("down")
        assert ui.app.screen.list.cursor == 1
        await ui.press("tab", "k")
        assert ui.app.screen.list.cursor == 0
        await ui.sees("/ since:2000-01-01", "r rewind")
        await ui.press("tab", "tab", "j")  # to the preview, and back
        assert ui.app.screen.list.cursor == 1
