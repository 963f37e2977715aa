"""What the release stored still works."""

import json

import pytest

from tests.promises import released
from tests.promises.released import FORK, KILLED, RECORDED_HOME, SHOP, STATE, SUBAGENT

STORED = released.expected("stored")

pytestmark = pytest.mark.usefixtures("shop")


def cart(**changes):
    """Return cart.txt as the session found it, with some lines changed."""
    lines = [changes.get(f"line{number}", f"line {number}") for number in range(12)]
    return "\n".join(lines) + "\n"


def test_the_fixture_has_every_format(home):
    session = released.session_folder(home, SHOP)
    assert json.loads((session / "grokview_settled.json").read_bytes())["edits"]
    assert b"grokview_steps_v1" in (session / "rewind_points.jsonl").read_bytes()
    entries = []
    for path in (home / STATE).glob("journal/*/*/manifest.json"):
        manifest = json.loads(path.read_bytes())
        entries.append((manifest["version"], manifest["kind"], path.parent.suffix))
    assert set(entries) == {
        (1, "rewind", ".applied"),
        (1, "undo", ".applied"),
        (1, "rewind", ".pending"),
    }


def test_the_sessions_are_listed_with_their_parents(cli):
    rows = cli("list", "--subagents", "--json").json
    assert {row["id"]: row["parent_id"] for row in rows} == {SHOP: None, SUBAGENT: SHOP, FORK: SHOP}


@pytest.mark.parametrize("arguments", STORED["shown"])
def test_show_prints_what_the_release_did(arguments, cli, home):
    printed = cli("show", *arguments.split(), "--json").out
    shown = json.loads(released.moved(printed, home, RECORDED_HOME))
    assert shown["warnings"] == []
    for item, old_item in zip(shown["items"], STORED["shown"][arguments], strict=True):
        assert {key: item[key] for key in old_item} == old_item


@pytest.mark.parametrize("session_id", [SHOP, SUBAGENT, FORK])
def test_the_doctor_finds_nothing(session_id, cli):
    assert cli("doctor", session_id, "--json").json == []


def undo_all_three(cli, home):
    for state in reversed(STORED["before_rewinds"]):
        assert f"(mode: {state['mode']})" in cli("undo", SHOP, "--yes").out
        assert released.digests(home, "shop", SHOP) == state["digests"]


def test_each_rewind_is_undone_byte_for_byte(cli, home):
    undo_all_three(cli, home)
    assert "no rewind" in cli("undo", SHOP, "--yes", code=1).err.lower()


def test_a_further_rewind_keeps_the_edit_that_the_user_made_between_turns(cli, shop):
    """One point now stands for both turns, and `grokview_steps_v1` keeps them apart."""
    mine = "the user's five"
    assert (shop / "cart.txt").read_text() == cart(line1="one", line5=mine, line9="nine")
    done = cli("rewind", SHOP, "--before", 1, "--on-conflict", "merge", "--yes", "--json").json
    assert [(file["path"], file["status"]) for file in done["files"]] == [("cart.txt", "conflict")]
    assert (shop / "cart.txt").read_text() == cart(line5=mine)
    assert cli("show", SHOP, "--json").json["prompt_count"] == 1


def test_edits_that_the_release_took_back_are_not_taken_back_again(cli, shop):
    """The log shows them still, and only `grokview_settled.json` says that they have gone."""
    cli("undo", SHOP, "--yes")  # the rewind of the conversation, but not that of the files
    (shop / "docs").mkdir()
    (shop / "docs/notes.md").write_text("Notes: 优惠券\n")
    assert cli("rewind", SHOP, "--before", 3, "--yes", "--json").json["files"] == []
    assert (shop / "docs/notes.md").exists()


def test_a_new_journal_entry_stacks_on_the_old_ones(cli, home):
    before = released.digests(home, "shop", SHOP)
    cli("rewind", SHOP, "--before", 0, "--on-conflict", "overwrite", "--yes")
    cli("undo", SHOP, "--yes")
    assert released.digests(home, "shop", SHOP) == before
    undo_all_three(cli, home)


def test_the_cut_fork_can_be_rewound(cli, shop):
    cli("rewind", FORK, "--before", 1, "--on-conflict", "merge", "--yes")
    assert cli("show", FORK, "--json").json["prompt_count"] == 1
    assert (shop / "cart.txt").read_text() == cart(line5="the user's five", line9="nine")


def test_the_killed_rewind_is_rolled_back(cli, home):
    assert (home / "killed/a.txt").read_text() == "a\n"
    assert (home / "killed/b.txt").read_text() == "B\n"
    assert "interrupted" in cli("show", KILLED).err
    cli("doctor", KILLED, "--repair")
    assert released.digests(home, "killed", KILLED) == STORED["before_kill"]
    assert cli("doctor", KILLED, "--json").json == []


def test_the_killed_rewind_can_be_run_again(cli, home):
    assert "rolled back" in cli("rewind", KILLED, "--before", 1, "--yes").err
    assert released.read_files(home / "killed") == {"a.txt": "a\n", "b.txt": "b\n"}


def test_the_theme_is_remembered(store):
    assert store.remembered_theme() == "nord"
