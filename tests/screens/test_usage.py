"""The usage screen."""

import shutil

from grokview.screens.keymap import Where, actions_in
from tests.driving import driving
from tests.spending import fork_of, spend
from tests.support import Handmade


async def test_a_day_leads_to_its_sessions_and_those_to_their_timelines(workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    deleted = Handmade(workspace)
    spend(deleted, 300)
    fork = fork_of(deleted)
    spend(fork, 100)
    fork.time += 86400
    spend(fork, None)
    shutil.rmtree(deleted.directory)
    async with driving(size=(80, 24)) as ui:
        await ui.sees("Fork")
        await ui.press("dollar_sign")
        await ui.sees("Usage by day · all time", "$4.00+", "unknown", "+ means at least")
        assert set(ui.app.handlers()) == {*actions_in(Where.USAGE), *actions_in(Where.APP)}
        await ui.press("j", "enter", "enter")
        await ui.told("The session has been deleted")
        await ui.press("j", "enter")
        await ui.until(lambda: ui.screen_name == "ConversationScreen")
        await ui.press("escape", "b", "b", "b")
        await ui.sees("Usage by session", "Days · (deleted session)", "$3.00")
        await ui.press("p", "p")
        await ui.sees("this week, from Monday", "Nothing was spent then")
