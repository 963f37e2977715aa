"""Details lead to a turn, a file's diff and a relative."""

from tests.driving import driving


async def test_each_row_opens_what_it_names(case):
    async with driving(case("delegated").session, size=(80, 24)) as ui:
        await ui.sees("Edited.")
        await ui.press("i")
        await ui.sees("Files changed (3)", "+3 -2", "M both.py")
        details = ui.app.screen
        rows = [row.path for row in details._files.rows]
        assert rows == ["both.py", "by_subagent.py", "new.py"]
        await ui.press("enter")
        await ui.sees("#0 you")
        await ui.press("escape", "tab", "j", "enter")
        await ui.sees("by_subagent.py · ")
        await ui.press("escape")
        await ui.click_on("subagent   ", times=2)
        await ui.sees("parent agent")
