"""The changes screen: choosing what to show, acting on it, and following a session."""

import pytest

from grokview.screens.changes import diff_screen
from tests.driving import driving
from tests.support import edit

LINES = [f"line {number}\n" for number in range(1, 61)]


def text_with(above="", **changed):
    """Return the sixty lines, with some replaced: `at_10="ten"`."""
    lines = list(LINES)
    for name, text in changed.items():
        lines[int(name.removeprefix("at_")) - 1] = f"{text}\n"
    return above + "".join(lines)


@pytest.fixture
async def session(store, workspace, project):
    project({"a.txt": text_with()})
    async with store.record(workspace) as recording:
        recording.prompt("Spell two numbers")
        edit(recording, "a.txt", text_with(at_10="ten"))
        edit(recording, "a.txt", text_with(at_10="ten", at_40="forty"))
        edit(recording, "b.txt", "bee\n")
        recording.end_turn()
        recording.prompt("Only talk")
        recording.end_turn()
        (workspace / "b.txt").write_text("bee\nmine\n")
        recording.prompt("Add a heading")
        edit(recording, "a.txt", text_with("one\ntwo\n", at_10="ten", at_40="forty"))
        edit(recording, "b.txt", "wasp\nmine\n")
        recording.end_turn()
    return recording.session


async def test_it_shows_one_prompt_a_range_or_all_and_the_users_edits_apart(session):
    async with driving(size=(120, 30)) as ui:
        await ui.sees("3 prompts")
        ui.burst("d")
        await ui.sees("a.txt · all prompts", "you, between prompts", "by: edits in #0, #2")
        ui.burst("]")
        await ui.sees("a.txt · #0", "+ ten", "+ forty", "A b.txt")
        ui.burst("]")
        await ui.sees("Prompt #1 changed no files.")
        ui.burst("j")
        await ui.sees("b.txt · before #2", "+ mine")
        ui.burst("x")
        await ui.told("Only the agent's changes can be reverted")
        ui.burst("]", "v", "[")
        await ui.sees("a.txt · #1..#2", "+ two")
        assert "forty" not in ui.text
        ui.burst("escape", "a")
        await ui.sees("a.txt · all prompts")
        ui.burst("a")
        await ui.sees("Prompt #1 changed no files.")
        await ui.click_on("#0 Spell")
        await ui.click_on("A b.txt")
        await ui.sees("b.txt · #0", "+ bee", "x revert file")
        ui.burst("]", "]")
        await ui.sees("b.txt · #2", "+ wasp")  # the file that was chosen stays chosen


async def test_a_hunk_leads_to_its_call_to_its_line_as_it_is_now_and_to_its_revert(
    session, workspace, monkeypatch
):
    opened = []
    monkeypatch.setattr(diff_screen, "edit_file", lambda _screen, *at: opened.append(at) or 0)
    async with driving(session, size=(80, 24)) as ui:
        await ui.sees("#2 you")
        ui.burst("[", "[", "[", "d")
        await ui.sees("a.txt · #0")
        ui.burst("n", "n", "ctrl+e")
        await ui.until(lambda: opened)
        assert opened == [(str(workspace / "a.txt"), 42)]
        ui.burst("enter")
        await ui.until(lambda: ui.screen_name == "ConversationScreen")
        timeline = ui.app.screen.timeline
        await ui.until(lambda: timeline.selected.tool and timeline.selected.prompt_index == 0)
        assert "forty" in timeline.selected.tool.arguments["content"]
        ui.burst("escape")
        await ui.sees("hunk 2 of 2")
        ui.burst("x")
        await ui.sees("Revert one hunk of a.txt from #0")
        ui.burst("y")
        await ui.sees("grok has not been told")
        assert (workspace / "a.txt").read_text() == text_with("one\ntwo\n", at_10="ten")
        ui.burst("escape")
        await ui.sees("Part of this change has been reverted.", "hunk 2 of 2")
        ui.burst("u")
        await ui.sees("Undo the revert of #0")
        ui.burst("y")
        await ui.until(lambda: ui.screen_name == "ChangesScreen" and "reverted" not in ui.text)
        assert "forty" in (workspace / "a.txt").read_text()
        (workspace / "a.txt").unlink()
        ui.burst("ctrl+e")
        await ui.told("a.txt is not in")


async def test_it_follows_a_session_and_the_cursor_stays_on_its_line(store, workspace, project):
    project({"a.txt": text_with()})
    async with store.record(workspace) as recording:
        recording.prompt("Spell two numbers")
        edit(recording, "a.txt", text_with(at_10="ten", at_40="forty"))
        await recording.flush()
        async with driving(recording.session, size=(190, 30)) as ui:
            await ui.sees("#0 you")
            ui.burst("d")
            await ui.sees("a.txt · #0", "forty")
            assert any("line 40" in row and "forty" in row for row in ui.text.split("\n"))
            ui.burst("|", "n", "n", "j")
            await ui.sees("▌   40 + forty")
            edit(recording, "a.txt", text_with("one\ntwo\n", at_10="ten", at_40="forty"))
            recording.end_turn()
            recording.prompt("Go on")
            await recording.flush()
            await ui.sees("#1 Go on", "▌   42 + forty", "a.txt · #0")


async def test_a_fork_is_compared_with_its_parent_and_marked_sessions_in_their_order(
    session, store
):
    store.fork(session, before=2)
    async with driving(size=(100, 30)) as ui:
        await ui.sees("3 prompts", "2 prompts")
        ui.burst("D")
        await ui.sees("This session is not a fork", 'fork, "Spell two numbers"?')
        ui.burst("escape", "j", "D")
        await ui.sees("parted at #2", "#2 Add a heading", "No prompt since they parted.", "- two")
        ui.burst("escape", "m", "k", "m")
        await ui.sees("2 marked")
        ui.burst("d")
        await ui.sees("first: fork", "+ two")
        ui.burst("s")
        await ui.sees("second: fork", "- two")
        ui.burst("escape", "escape")
        await ui.until(lambda: ui.screen_name == "PickerScreen" and "marked" not in ui.text)


async def test_edits_since_the_last_prompt_have_a_row_and_the_keys_act_on_the_chosen_prompt(
    session, workspace
):
    (workspace / "b.txt").write_text("wasp\nmine\nlater\n")
    async with driving(size=(120, 30)) as ui:
        await ui.sees("3 prompts")
        ui.burst("d")
        await ui.sees("you or others, since then")
        await ui.click_on("you or others, since then")
        await ui.sees("b.txt · since #2", "+ later")
        ui.burst("r")
        await ui.told("Choose the prompt to rewind first.")
        for key, shown in ("r", "Rewind to before #2"), ("R", "Retry #2"), ("b", "Blame · "):
            await ui.click_on("#2 Add")
            ui.burst(key)
            await ui.sees(shown)
            ui.burst("escape")
            await ui.until(lambda: ui.screen_name == "ChangesScreen")
        ui.burst("[", "f")
        await ui.sees("fork at #2")


async def test_a_comparison_follows_a_session_that_goes_on(session, store, workspace):
    async with store.record(workspace) as recording:
        recording.prompt("Begin again")
        recording.end_turn()
        await recording.flush()
        async with driving(size=(80, 24)) as ui:
            await ui.sees("3 prompts", "1 prompt")
            ui.burst("m", "j", "m", "d")
            await ui.sees("They share no prompt.")
            recording.prompt("Name it at length")
            edit(recording, "a_name_that_is_too_long_for_a_sidebar.txt", "long\n")
            recording.end_turn()
            await recording.flush()
            await ui.sees("#1 Name it at length", "D a_name_that_is_too_long_for_a_sidebar.txt")
