"""Which sessions the picker lists, and how it marks them."""

import os

from tests.driving import driving
from tests.support import Handmade, tree


async def test_an_empty_session_is_hidden_until_it_is_used(workspace):
    Handmade(workspace, "One question", session_kind="headless")
    empty = Handmade(workspace, title="")
    async with driving() as ui:
        await ui.sees("headless One question", "1 session")
        assert "untitled" not in ui.text
        empty.turn("At last")
        (empty.directory / "summary.json").touch()  # as grok's count of messages does
        await ui.sees("At last", "2 sessions")


async def test_an_empty_session_is_found_by_its_id(made, workspace):
    empty = Handmade(workspace, title="")
    async with driving() as ui:
        await ui.press("slash", *empty.id[:8])
        await ui.sees("(untitled)")


async def test_a_fork_in_a_worktree_appears_at_once(project, made, home, monkeypatch):
    project({"a.txt": "a\n"})
    made.turn("First")
    Handmade(home, "Elsewhere")
    monkeypatch.chdir(made.cwd)
    async with driving() as ui:
        await ui.sees("1 prompt")
        await ui.press("F")
        await ui.sees("└ worktree at #1: no prompt of its own yet")
        await ui.app.screen.rows.listing.refresh()
        assert len(ui.app.screen.rows.listing.sessions) == 2
        assert "Elsewhere" not in ui.text


async def test_a_fork_in_a_standalone_worktree_keeps_the_projects_list(
    project, workspace, home, monkeypatch
):
    project({"a.txt": "a\n"})
    worktree = home / ".grok/worktrees/work/standalone"
    (worktree / ".git").mkdir(parents=True)
    Handmade(worktree, "Apart", source_workspace_dir=str(workspace)).turn("First")
    Handmade(home, "Elsewhere")
    monkeypatch.chdir(workspace)
    async with driving() as ui:
        await ui.sees("Apart", "1 session")
        await ui.press("f")
        await ui.sees("└ fork at #1: no prompt of its own yet")
        assert "Elsewhere" not in ui.text


async def test_another_tools_sessions_nest_and_say_why_they_stay(foreign, monkeypatch):
    case = foreign("claude-forked")
    monkeypatch.chdir(case.cwd)
    os.utime(next(case.root.rglob("b5465e8c*.jsonl")), (0, 0))
    before = tree(case.root)
    async with driving() as ui:
        await ui.sees("2 sessions", "└  claude  fork", "more hidden by --foreign-days")
        await ui.press("r")
        await ui.told("cannot rewind a claude")
        await ui.press("x")
        await ui.told("cannot delete a claude")
        await ui.press("p")
        await ui.sees("★  claude")
    assert tree(case.root) == before
