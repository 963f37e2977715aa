import contextlib
import shutil

from tests.driving import driving
from tests.support import Handmade, fake_program, held_open, patch_json


def selected(ui):
    return ui.app.screen.subject()


async def test_with_no_sessions_it_says_where_it_looked_until_one_appears(workspace):
    async with driving(size=(200, 30)) as ui:
        await ui.sees("No sessions in", ".grok/sessions", "grokview --demo")
        for key in ("enter", "r", "f", "u", "c", "i", "e"):
            ui.app.clear_notifications()
            await ui.press(key)
            await ui.told("There is no session")
        Handmade(workspace, "Fresh")
        await ui.sees("Fresh")


async def test_this_project_first_and_all_on_request(case, monkeypatch):
    monkeypatch.chdir(case("everyday").cwd)
    case("forked")
    async with driving() as ui:
        await ui.sees(
            "Fix negative cart totals", "9 prompts", "$0.71", "▸ 1 subagent", "Summarise what"
        )
        assert "A family of forks" not in ui.text
        await ui.press("a")
        await ui.sees("A family of forks", "  └ fork at #", ": Renamed by hand")
        await ui.press("g", "space")
        await ui.until(lambda: "└ fork at #" not in ui.text)
        await ui.sees("A family of forks ▸ 2 more")


async def test_rows_come_and_go_while_the_cursor_stays(case, workspace):
    older = case("conflicts")
    newer = case("crashed")
    async with driving() as ui:
        await ui.sees("3 prompts")
        await ui.press("j")
        Handmade(workspace, "Brand new", updated_at="2030-01-01T00:00:00Z")
        patch_json(older.directory / "summary.json", generated_title="Renamed")
        shutil.rmtree(newer.directory)
        with held_open(older.directory):
            await ui.sees("Brand new", "○ Renamed  idle")
        assert "Killed" not in ui.text
        assert selected(ui).id == older.id


async def test_search_opens_the_timeline_at_the_hit(case):
    case("rewound")
    case("everyday")
    async with driving() as ui:
        await ui.press("slash", *'"step 3b"')
        await ui.sees("#3 prompt abandoned", "1 session")
        await ui.press("enter")
        await ui.until(
            lambda: (
                ui.screen_name == "ConversationScreen" and ui.app.screen.timeline.selected.abandoned
            )
        )
        await ui.sees("Step 3b: add entry 3b")
        await ui.press("escape", "escape")
        await ui.sees("Fix negative cart totals", "Try three approaches")


async def test_keys_that_arrive_all_at_once_keep_their_meaning(case):
    recorded = case("everyday")
    async with driving() as ui:
        await ui.sees("9 prompts")
        ui.burst("enter", *"/fruf")
        await ui.sees("/ fruf")
        assert ui.screen_name == "ConversationScreen"
    assert len(list(recorded.directory.parent.glob("*/"))) == 2


async def test_remote_rows_are_added_on_request(case, home):
    case("everyday")
    fake_program(home / "bin", "grok", "printf 'abc-1 (remote)  Dec 02\\n  Far away\\n  cart\\n'")
    async with driving() as ui:
        await ui.press("slash", *"cart")
        await ui.sees("Fix negative")
        assert "Far away" not in ui.text
        await ui.press("ctrl+r")
        await ui.sees("remote  Far away")


async def test_a_fork_is_selected(case):
    recorded = case("conflicts")
    async with driving() as ui:
        await ui.press("f")
        await ui.until(lambda: selected(ui).parent_id == recorded.id)
        await ui.told("Forked 3 prompts")


async def test_continuing_runs_grok_in_the_sessions_directory(made, home, monkeypatch):
    async with driving() as ui:
        monkeypatch.setattr(ui.app, "suspend", contextlib.nullcontext)
        with monkeypatch.context() as patch:
            patch.setenv("PATH", "")
            await ui.press("c")
            await ui.told("grok is not on your PATH")
        fake_program(home / "bin", "grok", 'echo "$@" > called; exit 4')
        await ui.press("c")
        await ui.told("exit code 4")
        assert (made.cwd / "called").read_text() == f"--resume {made.id}\n"
        shutil.rmtree(made.cwd)
        await ui.press("c")
        await ui.sees("The directory has gone")
        await ui.press("f")
        await ui.until(lambda: ui.screen_name == "PickerScreen" and selected(ui).cwd == str(home))


async def test_under_resume_enter_resumes(made, home):
    fake_program(home / "bin", "grok", "")
    async with driving(resuming=True) as ui:
        await ui.press("enter")
        await ui.until(lambda: ui.app.return_value)
    assert ui.app.return_value.argv == ["grok", "--resume", made.id]


async def test_the_mouse(case):
    case("conflicts")
    case("crashed")
    async with driving() as ui:
        await ui.sees("3 prompts")
        await ui.click_on("Edit files of every kind", times=2)
        await ui.sees("#2 you")
        await ui.click_on("#0 Only talk")
        await ui.until(lambda: ui.app.screen.timeline.selected.text == "Only talk, change nothing")
        await ui.click_on("r rewind")
        await ui.sees("Rewind to before #0")
        await ui.click_on("3 ( ) files")
        await ui.sees("3 (•) files")


async def test_the_palette_runs_commands_and_the_theme_is_remembered(case):
    case("everyday")
    async with driving() as ui:
        await ui.press("ctrl+p", *"Details")
        await ui.sees("Key: i")
        await ui.press("enter")
        await ui.sees("Files changed (3)")
        ui.app.theme = "grokview-light"
        await ui.pilot.pause()
    async with driving() as ui:
        assert ui.app.theme == "grokview-light"
