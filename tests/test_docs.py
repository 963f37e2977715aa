"""The manual, against the code."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import pytest

import grokview.store
from grokview.cli.parser import build_parser
from grokview.screens.keymap import Keymap, Where, actions_in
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


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def key_table(where):
    table = "| Key | Action | Name |\n|---|---|---|\n"
    for action, description in actions_in(where).items():
        keys = " ".join(f"`{key}`" for key in Keymap().keys(action)).replace("|", "\\|")
        table += f"| {keys} | {description} | `{action.setting}` |\n"
    return table


@pytest.mark.parametrize("where", Where)
def test_the_keys_are_those_of_the_table_of_actions(where):
    _, _, rest = page("command-line").partition(f"### {KEY_TABLES[where]}\n\n")
    section, _, _ = rest.partition("\n#")
    assert section == key_table(where), f"The table should be:\n{key_table(where)}"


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
    targets = re.findall(r"\]\(([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
