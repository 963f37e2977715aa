"""Another tool's sessions in the commands around the timeline, none of which writes there."""

import pytest

from tests.support import append, tree

CASES = ["claude-subagent", "codex-rewound"]


@pytest.mark.parametrize("name", CASES)
def test_reading_leaves_the_store_as_it_was(name, foreign, cli):
    case = foreign(name)
    before = tree(case.root)
    for command in ("show", "export", "diff", "doctor", "pin"):
        cli(command, "Fix the cart total")
    cli("usage")
    (row,) = cli("list", "--all", "--json").json
    assert (row["id"], row["pinned"]) == (case.id, True)
    assert tree(case.root) == before


@pytest.mark.parametrize(
    ("arguments", "verb"),
    [
        (["rewind", "--before", "0", "--yes"], "rewind"),
        (["undo", "--yes"], "undo a rewind of"),
        (["revert", "--prompts", "0", "--yes"], "revert the changes of"),
        (["rename", "New"], "rename"),
        (["delete"], "delete"),
        (["doctor", "--repair"], "repair"),
    ],
)
def test_what_would_write_says_why_not(arguments, verb, foreign, cli):
    case = foreign("codex-old")
    before = tree(case.root)
    command, *flags = arguments
    refusal = cli(command, case.id, *flags, code=2).err
    assert f"cannot {verb} a codex session here: it is read-only" in refusal
    assert tree(case.root) == before


def test_the_doctor_tells_of_damage(foreign, cli):
    case = foreign("claude-rewound")
    append(case.files[0], b"{not a record\n")
    (finding,) = cli("doctor", case.id, "--json").json
    assert (finding["id"], finding["repaired"]) == (case.id, False)
    assert "cannot repair" in finding["note"]


@pytest.mark.parametrize(
    ("name", "tokens"),
    [("claude-forked", 6528), ("claude-old", 49526), ("codex-forked", 5300)],
)
def test_tokens_count_once_whatever_the_bounds_hide(name, tokens, foreign, cli):
    foreign(name)
    report = cli("--foreign-limit", 1, "usage", "--by", "session", "--json").json
    assert report["total"]["input_tokens"] == tokens
    assert (report["total"]["cost"] is None) == (name != "claude-forked")
