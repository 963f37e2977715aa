"""Reverting from the changes screen, and the sentence that follows."""

from tests.driving import driving
from tests.support import edit


async def test_a_revert_is_previewed_told_and_undone(store, workspace):
    async with store.record(workspace) as recording:
        for prompt, text in [("Begin it", "one\n"), ("Finish it", "one\ntwo\n")]:
            recording.prompt(prompt)
            edit(recording, "a.py", text)
            recording.end_turn()
    async with driving(recording.session, size=(80, 24)) as ui:
        await ui.sees("Finish it")
        await ui.press("g", "d")
        await ui.sees("Prompts", "a.py", "one")
        await ui.press("x")
        await ui.sees("Revert #0", "leave as is", "o overwrites, and loses what #1 did to it")
        await ui.press("y")
        await ui.told("nothing to write")
        await ui.press("o")
        await ui.sees("It will be deleted, which loses what #1 did to it")
        await ui.press("y")
        await ui.sees("Reverted #0", "paste this")
        assert not (workspace / "a.py").exists()

        await ui.press("ctrl+y")
        await ui.told("Copied the sentence")
        assert 'a.py for prompt #0 ("Begin it")' in ui.app.clipboard
        assert "paste this" in ui.text
        await ui.press("escape", "u")
        await ui.sees("Undo the revert of #0")
        await ui.press("y")
        await ui.told("Undid the revert of #0")
    assert (workspace / "a.py").read_text() == "one\ntwo\n"
