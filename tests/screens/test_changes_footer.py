from grokview.render.lines import plain
from grokview.render.palette import palette_for
from grokview.screens.changes.footer import authors, footer_lines
from grokview.store.model.diffs import Step

PALETTE = palette_for(True, "#ffffff", "#000000")


def shown(caveats, by):
    return [plain(line) for line in footer_lines(caveats, by, "i", PALETTE, width=30, most=3)]


def test_commands_and_subagents_are_named_and_plain_edits_only_beside_them():
    edits = [Step(0, "a"), Step(0, "b"), Step(2, "c")]
    others = [Step(2, "d", "make"), Step(2, "e", subagent_id="child")]
    assert authors(edits, with_prompts=False) == []
    assert authors(edits + others, with_prompts=False) == ["edits", "make", "a subagent"]
    assert authors(edits, with_prompts=True) == ["edits in #0, #2"]


def test_what_does_not_fit_is_said_to_be_there_and_a_command_stays_text():
    assert shown([], []) == []
    assert shown(["One"], ["make"]) == ["─" * 30, "! One", "by: make"]
    rule, *rest = shown(["One", "Two", "Three"], ["echo \x1b[2J\nls"])
    assert rule.endswith(" i shows the rest ")
    assert rest[:2] == ["! One", "! Two"]
    assert rest[2].startswith("by: echo ")
    assert rest[2].isprintable()
