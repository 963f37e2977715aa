"""The manual, against the code."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import pytest

import grokview.store
from grokview.cli.parser import build_parser
from grokview.screens.keymap import Action, Keymap, Where, actions_in
from grokview.store.model.changes import REASONS
from grokview.store.model.reasons import FAMILIES

ROOT = Path(__file__).parents[1]
KEY_TABLES = {
    Where.APP: "Everywhere",
    Where.PICKER: "Picker",
    Where.TIMELINE: "Timeline",
    Where.FIELD: "While typing a search",
    Where.PROMPT: "While editing a prompt",
    Where.MODEL_VIEW: "The model's view",
    Where.DETAILS: "Details",
    Where.HELP: "Help",
    Where.REWIND: "Rewind preview",
    Where.REVERT: "Revert preview",
    Where.UNDO: "Undo preview",
    Where.CHANGES: "Changes",
    Where.COMPARE: "Compare",
    Where.BLAME: "Blame",
    Where.EXPORT: "Export",
    Where.USAGE: "Usage",
    Where.TRASH: "Trash",
    Where.DIALOG: "Dialogs",
}
STEPS = {Action.DOWN, Action.UP, Action.PAGE_DOWN, Action.PAGE_UP, Action.TOP, Action.BOTTOM}
MOVES = STEPS | {Action.HALF_PAGE_DOWN, Action.HALF_PAGE_UP, Action.NEXT_PANE, Action.PREVIOUS_PANE}
MOVING = {action: text for action, text in actions_in(Where.PICKER).items() if action in MOVES}


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def key_table(where):
    """Return a screen's table, without the rows that the table of moves has."""
    described = actions_in(where).items()
    return table_of({action: text for action, text in described if MOVING.get(action) != text})


def table_of(descriptions):
    table = "| Key | Action | Name |\n|---|---|---|\n"
    for action, description in descriptions.items():
        keys = " ".join(f"`{key}`" for key in Keymap().keys(action)).replace("|", "\\|")
        table += f"| {keys} | {description} | `{action.setting}` |\n"
    return table


@pytest.mark.parametrize("where", Where)
def test_the_keys_are_those_of_the_table_of_actions(where):
    _, _, rest = page("command-line").partition(f"### {KEY_TABLES[where]}\n\n")
    section, _, _ = rest.partition("\n#")
    assert section == key_table(where), f"The table should be:\n{key_table(where)}"


def test_the_keys_that_move_are_listed_once():
    assert table_of(MOVING) in page("command-line"), f"The table should be:\n{table_of(MOVING)}"
    exceptions = dict.fromkeys([Where.EXPORT, Where.TRASH, Where.DIALOG], STEPS)
    exceptions |= dict.fromkeys([Where.APP, Where.FIELD, Where.PROMPT], frozenset())
    for where in Where:
        assert MOVES & set(actions_in(where)) == exceptions.get(where, MOVES)


def test_every_command_is_documented_with_just_its_flags():
    documented = dict(
        re.findall(r"(?m)^\| `(\w+)([^`]*)`", page("command-line").partition("## Keys")[0])
    )
    for name, parser in build_parser()._subparsers._group_actions[0].choices.items():
        shown = [action for action in parser._actions if action.help != argparse.SUPPRESS]
        flags = {action.option_strings[0] for action in shown if action.option_strings}
        common = {"-h", "--home", "--json", "--foreign-days", "--foreign-limit"}
        assert set(re.findall(r"(?<![\w-])--?[a-z-]+", documented[name])) == flags - common


def test_every_reason_and_every_export_is_documented():
    reasons = [reason for family in FAMILIES.values() for reason in family]
    for name, words in (
        ("browsing", reasons),
        ("rewind-and-fork", REASONS),
        ("library", grokview.store.__all__),
    ):
        assert [word for word in words if not re.search(rf"`{word}\b", page(name))] == []
    assert all(getattr(grokview.store, name) for name in grokview.store.__all__)


def test_the_librarys_example_prints_what_the_page_says():
    code, printed = re.findall(r"(?s)```\w+\n(.*?)```", page("library"))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (printed, "")


@pytest.mark.parametrize(
    "path", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda path: path.name
)
def test_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / (name or path.name)
        assert target.exists()
        assert not anchor or anchor in anchors_in(target)


def anchors_in(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
