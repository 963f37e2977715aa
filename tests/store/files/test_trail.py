"""The steps that lead from a file's clues to the file without the agent's changes."""

import math

import pytest

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.files.claims import Past, weigh_creation
from grokview.store.files.fragments import put_in, take_out
from grokview.store.files.hints import Hints
from grokview.store.files.lossy import has_lost_bytes
from grokview.store.files.take_back import take_back
from grokview.store.files.trail import Change, trace
from grokview.store.model.entries import Placement
from grokview.store.model.evidence import Command, Edit, Fragment, Sighting


def state(words, **more):
    """A file with one word a line."""
    return FileState("".join(f"{word}\n" for word in words.split()).encode(), **more)


def seen(words):
    return Sighting(state(words), 1.0)


def wrote(before, after, **more):
    return Edit(1.0, state(before), state(after), **more)


def replaced(old, new, line, above, **more):
    placement = Placement(line, "", f"{above}\n", "")
    return Edit(1.0, fragment=Fragment(f"{old}\n", f"{new}\n", (placement,)), **more)


def traced(clues, now):
    return trace(clues, state(now), Past())


def authors(changes):
    return [change.author for change in changes]


B_TO_X = replaced("b", "x", 2, above="a")
THROUGH_A_SAVE = ["agent", "unknown", "agent"]
X_TO_Y = replaced("x", "y", 2, above="a")


@pytest.mark.parametrize(
    ("clues", "now", "expected_authors", "without_agent"),
    [
        ([seen("a b c"), B_TO_X, seen("a x c")], "a x c", ["agent"], "a b c"),
        ([seen("a b c"), B_TO_X, seen("a x c U")], "a x c U", ["agent", "unknown"], "a b c U"),
        ([seen("a b c"), B_TO_X, seen("a x c")], "a x c U", ["agent", "unknown"], "a b c U"),
        ([B_TO_X, X_TO_Y], "a y c", ["agent", "agent"], "a b c"),
        ([B_TO_X, X_TO_Y], "a b c", ["agent", "agent", "unknown"], "a b c"),
        ([wrote("a b", "A b"), wrote("A b U", "A B U")], "A B U", THROUGH_A_SAVE, "a b U"),
        ([seen("a"), seen("a b"), wrote("a b", "a B")], "a B", ["agent"], "a b"),
        ([replaced("b", "x", 2, "a", is_confirmed=False)], "a b c", [], "a b c"),
    ],
    ids=[
        "nobody else",
        "a save in the turn",
        "a save since",
        "the log alone",
        "already reverted",
        "a save between two edits",
        "a change before the first edit",
        "an edit that was never made",
    ],
)
def test_only_recorded_edits_are_taken_back(clues, now, expected_authors, without_agent):
    changes = traced(clues, now)
    assert authors(changes) == expected_authors
    assert take_back(changes, state(now)).data == state(without_agent).data


def test_a_save_between_two_fragments_is_found_from_both_ends():
    second = replaced("d", "y", 5, above="c")
    changes = traced([seen("a b c d"), B_TO_X, second, seen("U a x c y")], "U a x c y")
    assert authors(changes) == ["agent", "unknown", "agent"]
    assert (changes[1].before, changes[1].after) == (state("a x c d"), state("U a x c d"))


def test_only_the_last_change_by_someone_reaches_up_to_now():
    changes = traced([wrote("a", "b"), wrote("c", "d")], "e")
    assert [change.end for change in changes if change.author == "unknown"] == [1.0, math.inf]


@pytest.mark.parametrize(
    ("clues", "now"),
    [
        ([B_TO_X], "a rewritten c"),
        ([replaced("b", "x", 2, "a", is_confirmed=False)], "a x c"),
        ([Edit(1.0, None, state("a"))], "a"),
        ([wrote("a b c", "a x c")], "a U c"),
    ],
    ids=["no place", "unconfirmed", "no earlier text", "the same line"],
)
def test_what_is_not_proven_is_not_taken_back(clues, now):
    assert take_back(traced(clues, now), state(now)) is None


def test_an_unconfirmed_write_is_not_forgotten_because_it_was_edited_since():
    write = Edit(1.0, None, state("a b c"), is_confirmed=False)
    for now in ("a x c", "a x c U"):
        assert take_back(traced([write, B_TO_X], now), state(now)) is None
    untouched = Past(last_known=lambda: state("old"))
    assert trace([write], state("old"), untouched) == []


@pytest.mark.parametrize(
    ("creation", "before"), [("unless_known", None), ("or_empty", FileState(b""))]
)
def test_a_file_that_is_older_than_the_call_was_not_made_by_it(creation, before):
    edit = Edit(9.0, ABSENT, state("new"), creation=creation, started=8.0)
    assert weigh_creation(edit, None, born_at=7.0).before == before
    assert weigh_creation(edit, None, born_at=8.5).before == ABSENT


def test_a_mode_and_a_link_go_back_like_bytes():
    made_executable = Change(state("a b c", mode=0o644), state("A b c", mode=0o755), "agent", 1, 1)
    assert take_back([made_executable], state("A b c U", mode=0o755)) == state(
        "a b c U", mode=0o644
    )
    assert take_back([made_executable], state("A b c", mode=0o700)) == state("a b c", mode=0o700)
    link = FileState(b"a\n", is_link=True)
    linked = Change(state("old"), link, "agent", 1, 1)
    assert take_back([linked], link) == state("old")
    assert take_back([linked], FileState(b"a\n")) is None


@pytest.mark.parametrize(
    ("creation", "last_known", "before", "is_confirmed"),
    [
        ("unchecked", None, ABSENT, False),
        ("unchecked", state("was"), None, True),
        ("unless_known", None, ABSENT, True),
        ("unless_known", state("was"), None, True),
        ("or_empty", None, ABSENT, True),
        ("or_empty", FileState(b""), FileState(b""), True),
    ],
)
def test_a_claim_of_a_new_file(creation, last_known, before, is_confirmed):
    edit = weigh_creation(Edit(1.0, ABSENT, state("new"), creation=creation), last_known)
    assert (edit.before, edit.is_confirmed) == (before, is_confirmed)


@pytest.mark.parametrize(
    ("evens", "start", "edited"),
    [
        (True, b"a\r\nb\r\n", b"a\r\nx\r\ny\r\n"),
        (True, b"a\r\nb\n", b"a\r\nx\r\ny\r\n"),
        (False, b"a\r\nb\r\n", b"a\r\nx\ny\r\n"),
    ],
)
def test_line_ends_follow_the_tool(evens, start, edited):
    fragment = Fragment("b", "x\ny", (Placement(2, "", "", ""),), evens_line_ends=evens)
    assert put_in(fragment, start) == edited
    assert take_out(fragment, edited) == b"a\r\nb\r\n"


def test_a_change_of_line_ends_alone_is_not_the_agents():
    now = FileState(b"a\r\nx\r\nc\r\n")
    changes = trace([seen("a b c"), B_TO_X, Sighting(now, 1.0)], now, Past())
    assert authors(changes) == ["agent", "unknown"]


@pytest.mark.parametrize(
    ("witnesses", "is_lost"),
    [
        ([], True),
        ([state("other caf\ufffd")], False),
        ([FileState(b"caf\xe9\n")], True),
        ([state("caf\ufffd", may_be_lossy=True)], True),
    ],
)
def test_a_replacement_character_needs_a_witness(witnesses, is_lost):
    change = Change(state("a caf\ufffd", may_be_lossy=True), state("b caf\ufffd"), "agent", 1, 1)
    assert has_lost_bytes([change], lambda: witnesses) is is_lost


@pytest.mark.parametrize(
    ("text", "is_hint"),
    [
        ("sed -i s/a/b/ src/main.py", True),
        ("ruff format", True),
        ("cargo fmt", True),
        ("grep -rl old . | xargs sed -i s/old/new/", True),
        ("sed -i s/a/b/ domain.py", False),
        ('git commit -m "format and fix"', False),
        ("git log -1 --format=%h", False),
        ("git stash list", False),
        ("python main.py > /dev/null", False),
    ],
)
def test_a_hint(text, is_hint):
    hints = Hints([Command(text, 5.0)])
    assert hints.probable_command("/w/src/main.py", 1, 9) == (text if is_hint else "")
    assert hints.probable_command("/w/src/main.py", 6, 9) == ""
