"""The blame screen."""

import contextlib
import re

import pytest

from grokview.screens.actions.blame import blame
from grokview.screens.keymap import Where, actions_in
from tests.blaming import Team
from tests.driving import driving
from tests.support import fake_program


@pytest.fixture
def team(workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    return Team(workspace)


async def test_the_cursors_prompt_is_shown_and_its_turn_and_changes_open(team, workspace):
    cart = team.agent("Cart")
    cart.writes("one\ntwo\nthree\n", prompt="Write \x1b[2Jthree lines")
    team.retype("two", "mine")
    team.agent("Tax").edits("three", "\x1b[31m3", prompt="Use a digit")
    async with driving(cart.session, size=(80, 24)) as ui:
        await ui.sees("three lines")
        await ui.press("d")
        await ui.sees("+3")
        await ui.press("b")
        await ui.sees("2 of 3 lines by 2 prompts", "␛[31m3", "Write ␛[2Jthree")
        assert re.findall(r"(Cart|Tax) +#0 ", ui.text) == ["Cart", "Tax"]
        assert set(ui.app.handlers()) == {*actions_in(Where.BLAME), *actions_in(Where.APP)}
        await ui.press("j", "enter")
        await ui.told("No agent is known to have written this line")
        await ui.press("right_square_bracket")
        await ui.sees("Tax · #0", "Use a digit")
        await ui.press("enter")
        await ui.until(lambda: ui.screen_name == "ConversationScreen")
        await ui.sees("Use a digit")
        team.retype("one", "1")
        await ui.press("escape")
        await ui.sees("1 of 3 lines by 1 prompt")
        await ui.press("d")
        await ui.until(lambda: ui.screen_name == "ChangesScreen")
        await ui.sees("Use a digit", "+1 -1")


async def test_an_abandoned_turn_opens_and_the_file_is_read_again_after_an_edit(
    team, workspace, store, home, monkeypatch
):
    cart = team.agent("Cart")
    cart.writes("one\ntwo\n")
    cart.edits("two", "2", prompt="The dropped prompt")
    store.rewind(store.plan_rewind(cart.session, 1, "conversation"))
    fake_program(home / "bin", "vim", 'echo "opened at $1" >> "$2"')
    monkeypatch.setenv("VISUAL", "vim")
    async with driving(size=(80, 24)) as ui:
        monkeypatch.setattr(ui.app, "suspend", contextlib.nullcontext)
        blame(ui.app.screen, str(workspace / "a.py"), 2)
        await ui.sees("Cart · abandoned", "The dropped prompt")
        await ui.press("ctrl+e")
        await ui.sees("opened at +2")
        await ui.press("enter")
        await ui.until(lambda: ui.screen_name == "ConversationScreen")
        await ui.sees("The dropped prompt")
