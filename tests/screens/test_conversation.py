import shutil

import pytest

from grokview.render.entries import EntryPainter
from grokview.render.lines import plain
from grokview.render.palette import palette_for
from grokview.screens.conversation import sections
from grokview.store.model.conversation import Branch
from grokview.store.model.entries import Entry
from grokview.store.model.reasons import FAMILIES
from tests.driving import driving
from tests.hostile import LIVE, hostile_session
from tests.support import append, held_open, tree


def timeline(ui):
    return ui.app.screen.timeline


def test_every_reason_is_a_word_in_its_familys_colour():
    painter = EntryPainter(palette_for(True, "#ffffff", "#000000"))
    colours = {}
    for family, reasons in {**FAMILIES, "unknown": ["novel_reason"]}.items():
        for reason in reasons:
            (line,) = painter(Entry("user", "Text", synthetic_reason=reason), False)[0].draw(80)
            (tag,) = [segment for segment in line if segment.text == f" {reason} "]
            assert colours.setdefault(family, tag.style.color) == tag.style.color
            assert "you" not in plain(line)
    assert len(set(colours.values())) == 6


async def test_moving_folding_filtering_and_copying(case):
    async with driving(case("everyday").session) as ui:
        await ui.sees("both rules", "18k context", "$0.71")
        await ui.press("g")
        await ui.sees("system prompt", "untagged: user_info", "system_reminder", "thought")
        await ui.press("s", "t")
        assert "system_reminder" not in ui.text
        assert "thought" not in ui.text
        await ui.press("right_square_bracket", "j", "j", "j")
        assert "1 passed\n" not in ui.text
        await ui.press("space", "ctrl+y")
        await ui.sees("$ python3 check.py &&")
        assert ui.app.clipboard.startswith("Execute `python3 check.py &&")


async def test_find_goes_through_folds_and_wraps_around(case):
    async with driving(case("rewound").session) as ui:
        await ui.press("slash", *"thought of step 3", "enter")
        found = []
        for key in "nnnN":
            await ui.until(
                lambda: (
                    timeline(ui).selected.kind == "reasoning"
                    and timeline(ui).selected.text != "".join(found[-1:])
                )
            )
            found.append(timeline(ui).selected.text)
            assert found[-1] in ui.text
            await ui.press(key)
        assert [text[16:] for text in found] == ["3.", "3b.", "3c.", "3."]
        await ui.press("slash", *"zebra", "enter")
        await ui.told("No match")


async def test_enter_opens_a_subagent(case):
    async with driving(case("everyday").session) as ui:
        await ui.press("k", "k", "k", "enter")
        await ui.sees("#0 parent agent", "Review shop/cart.py")
        await ui.press("escape")
        await ui.sees("#8 you")


async def test_it_follows_until_the_user_scrolls_up(made, store):
    made.turn("First", reply="\n\n".join(f"Line {n}" for n in range(60)))
    async with driving(made.session) as ui:
        await ui.sees("Line 59", "cost unknown")
        made.prompt("Second")
        line = made.line("agent_message_chunk", content={"text": "Streamed"})
        append(made.log, line[:30])
        await ui.sees("#1 you")
        append(made.log, line[30:])
        await ui.sees("Streamed")
        await ui.press("pageup")
        shown = [strip.text[26:-2] for strip in ui.strips()[1:]]
        made.turn("Third")
        await ui.sees("#2 Third")
        assert [strip.text[26:-2] for strip in ui.strips()[1:]] == shown
        await ui.press("G")
        store.rewind(store.plan_rewind(made.session, 1))
        await ui.sees("abandoned branch 0 · 2 prompts")
        made.log.write_bytes(b"")
        await ui.sees("missing or empty")
        shutil.rmtree(made.directory)
        await ui.sees("has been deleted")


async def test_a_long_turn_is_read_behind_a_notice(made, monkeypatch):
    monkeypatch.setattr(sections, "_READ_AT_ONCE", 1000)
    made.turn("First", reply="word " * 300_000 + "zebra")
    async with driving(made.session) as ui:
        await ui.sees("zebra")
        await ui.press("g")
        await ui.sees("#0 you")


async def test_rewind_copy_and_undo(case):
    recorded = case("conflicts")
    before = tree(recorded.cwd, recorded.directory)
    async with driving(recorded.session) as ui:
        await ui.press("r")
        await ui.sees("Rewind to before #2")
        await ui.press("left_square_bracket")
        await ui.sees(
            "Rewind to before #1", "Conflicts (5)", "Clean (4)", "rm scratch.txt", "+ row 2"
        )
        await ui.press("j", "j", "o")
        await ui.told("has to stay")
        await ui.press("escape")
        assert tree(recorded.cwd, recorded.directory) == before
        await ui.press("left_square_bracket", "left_square_bracket", "r")
        await ui.sees("Rewind to before #1")
        await ui.press("space", "j", "j", "j", "o", "y")
        await ui.sees("abandoned branch 0")
        assert "row two" in (recorded.cwd / "between.py").read_text()
        assert "line two" not in (recorded.cwd / "edited.py").read_text()
        assert (recorded.cwd / "removed.py").exists()
        await ui.press("ctrl+y")
        assert ui.app.clipboard == "First round of edits"
        await ui.press("u")
        await ui.sees("Undo the rewind")
        await ui.press("y")
        await ui.told("Undid")
    assert tree(recorded.cwd, recorded.directory) == before


async def test_a_change_before_y_shows_the_new_preview(case):
    recorded = case("compacted")
    async with driving(recorded.session) as ui:
        await ui.press("r")
        await ui.sees("Clean (2)")
        (recorded.cwd / "notes/7.md").write_text("mine")
        before = tree(recorded.cwd, recorded.directory)
        await ui.press("y")
        await ui.sees("Conflicts (1)")
    assert tree(recorded.cwd, recorded.directory) == before


async def test_a_held_session_offers_a_fork(case):
    recorded = case("compacted")
    with held_open(recorded.directory):
        async with driving(recorded.session) as ui:
            await ui.sees("● idle")
            await ui.press("r")
            await ui.sees("A running grok holds", "f fork instead")
            await ui.press("f")
            await ui.told("Forked 7 prompts")


@pytest.mark.parametrize(
    ("keys", "prompts"),
    [(["g", "right_square_bracket"], 1), (["slash", *"abandoned branch 1", "enter"], 4)],
)
async def test_f_forks_through_the_turn_or_revives_the_branch(keys, prompts, case):
    recorded = case("rewound")
    async with driving(recorded.session) as ui:
        await ui.sees("$")
        await ui.press(*keys)
        await ui.until(lambda: not timeline(ui).following)
        await ui.press("f")
        await ui.told(f"Forked {prompts} prompt")
        await ui.until(lambda: ui.app.screen.subject().parent_id == recorded.id)
        await ui.press("escape")
        await ui.until(
            lambda: ui.screen_name == "PickerScreen" and ui.app.screen.subject().parent_id
        )


async def test_hostile_text_is_inert_on_every_screen(home):
    hostile_session(home)
    async with driving(size=(120, 200)) as ui:
        shown = []
        for keys, awaited in (
            ([], "1 prompt"),
            (["i"], "Files changed (1)"),
            (["escape", "slash", *"payload"], "1 session"),
            (["enter"], "#0 you"),
            (["g", *["space", "j"] * 7], "$ payload"),
            (["v"], "tokens"),
            (["escape", "r"], "restore"),
        ):
            await ui.press(*keys)
            await ui.sees(awaited)
            shown.append(ui.text)
        await ui.press("y")
        await ui.told("Rewound")
        await ui.press("ctrl+y")
        shown += [ui.app.clipboard, *(note.message for note in ui.app._notifications)]
    assert not LIVE.search("\n".join(shown))
    assert "[bold]x[/]" in shown[3]


async def test_an_abandoned_branch_folds_again(case):
    async with driving(case("rewound").session) as ui:
        await ui.sees("$")
        sections = ui.app.screen.sections
        at = next(at for at, part in enumerate(sections.parts) if isinstance(part, Branch))
        (branch,) = sections.entries(at)
        assert not sections.entries(at + 1)
        sections.toggle(branch)
        assert sections.entries(at + 1)
        sections.toggle(branch)
        assert not sections.entries(at + 1)
