"""Blame, through the library."""

import contextlib
import os
import random
import shutil
import sqlite3
import zlib

import pytest

from grokview.store import StoreError, UsageError
from grokview.store.files.blame import reading
from tests.blaming import Team
from tests.support import append, edit, git, tick


@pytest.fixture
def team(workspace):
    (workspace / ".git").mkdir()
    return Team(workspace)


@pytest.fixture
def a(team):
    """A session whose first prompt wrote three lines."""
    agent = team.agent("A")
    agent.writes("one\ntwo\nthree\n")
    return agent


def test_sessions_that_take_turns_keep_their_lines_through_later_edits(team, a):
    b = team.agent("B")
    b.edits("two\n", "two\nfour\nfive\n")
    a.edits("four", "4")
    team.retype("one\n", "mine\none\n")
    b.edits("three", "3")
    assert team.blame() == ["-", "A0", "A0", "A1", "B0", "B1"]


def test_a_whole_write_keeps_the_writers_of_the_lines_that_it_did_not_change(team, a):
    team.retype("two", "mine")
    a.writes("one\nmine\nnew\nthree\n")
    assert team.blame() == ["A0", "-", "A1", "A0"]


def test_a_line_that_the_user_typed_again_has_no_writer(team, a):
    team.retype("two\n", "")
    a.edits("three", "3")
    team.retype("one\n", "one\ntwo\n")
    assert team.blame() == ["A0", "-", "A1"]


def test_a_file_that_comes_back_as_it_was_has_its_writers_again(team, a, workspace):
    (workspace / "a.py").write_text("another branch\n")
    a.edits("another", "that")
    (workspace / "a.py").write_text("one\ntwo\nthree\n")
    assert team.blame() == ["A0", "A0", "A0"]


def test_a_rewind_gives_a_line_back_though_another_session_saw_it_gone(team, a, store):
    a.edits("one", "1")
    team.agent("B").edits("three", "3")
    plan = store.plan_rewind(a.session, 1)
    store.rewind(plan, plan.choices("merge"))
    assert team.blame() == ["A0", "A0", "B0"]


def test_a_revert_gives_a_line_back_and_its_undo_takes_it_again(team, a, store):
    a.edits("one", "1")
    a.edits("three", "3")
    assert team.blame() == ["A1", "A0", "A2"]
    store.revert(store.plan_revert(a.session, 1))
    assert team.blame() == ["A0", "A0", "A2"]
    store.undo(store.plan_undo(a.session))
    assert team.blame() == ["A1", "A0", "A2"]


def test_an_abandoned_turns_lines_are_not_those_of_the_prompt_that_took_its_number(team, a, store):
    a.edits("one", "1")
    store.rewind(store.plan_rewind(a.session, 1, "conversation"))
    a.prompts = 1
    a.edits("three", "3")
    assert team.blame() == ["Ax", "A0", "A1"]


def test_inherited_lines_are_the_originals_for_as_long_as_it_has_their_turn(team, a, store):
    a.edits("two", "2")
    team.names[store.fork(a.session).session.id] = "F"
    assert team.blame() == ["A0", "A1", "A0"]
    store.rewind(store.plan_rewind(a.session, 1, "conversation"))
    assert team.blame() == ["A0", "F1", "A0"]
    shutil.rmtree(a.directory)
    assert team.blame() == ["F0", "F1", "F0"]


def test_two_sessions_can_edit_a_file_within_each_others_turn(team, a):
    b = team.agent("B")
    before = a.text("a.py")
    a.begin()
    a.replace("a.py", "one", "1")
    b.edits("three", "3")
    a.time = next(team.clock)
    a.replace("a.py", "two", "2")
    a.finish("a.py", before)
    assert team.blame() == ["A1", "A1", "B0"]


def test_edits_without_snapshots_count_even_when_part_of_one_is_changed(team, workspace):
    (workspace / "a.py").write_text("top\nold\nmiddle\nlast\n")
    team.agent("A").edits("old\n", "one\ntwo\nthree\nfour\n", snapshots=False)
    team.agent("B").edits("last", "final", snapshots=False)
    assert team.blame() == ["-", "A0", "A0", "A0", "A0", "-", "B0"]
    team.retype("two", "mine")
    assert team.blame() == ["-", "A0", "-", "A0", "A0", "-", "B0"]


def test_sessions_below_and_above_the_project_count(team, workspace, home):
    (workspace / "sub").mkdir()
    team.agent("A", workspace / "sub").writes("one\ntwo\n", "../a.py")
    team.agent("B", home).edits("two", "2", "work/a.py")
    assert team.blame() == ["A0", "B0"]


def test_a_project_needs_no_repository(workspace):
    team = Team(workspace)
    team.agent("A").writes("one\n", "deep/a.py")
    assert team.blame("deep/a.py") == ["A0"]


def test_lines_merged_from_a_worktree_keep_their_writers(project, workspace, home):
    project({"a.py": "one\ntwo\nthree\nfour\n"})
    team = Team(workspace)
    git(workspace, "worktree", "add", "-b", "other", str(home / "tree"))
    team.agent("W", home / "tree").edits("four", "4")
    team.agent("A").edits("one", "1")
    assert team.blame() == ["A0", "-", "-", "-"]
    assert team.blame("../tree/a.py") == ["-", "-", "-", "W0"]
    team.retype("four", "4")  # as a merge does
    assert team.blame() == ["A0", "-", "-", "W0"]


def test_a_moved_file_keeps_its_writers(team, a, workspace):
    (workspace / "a.py").rename(workspace / "b.py")
    assert team.blame("b.py") == ["A0", "A0", "A0"]
    a.edits("two", "2", "b.py")
    assert team.blame("b.py") == ["A0", "A1", "A0"]


def test_a_file_that_a_command_moved_is_followed_through_later_changes(team, a, workspace):
    a.begin()
    a.call("run_terminal_command", {"command": "mkdir pkg && mv *.py pkg"})
    (workspace / "pkg").mkdir()
    (workspace / "a.py").rename(workspace / "pkg/a.py")
    team.retype("two", "mine", "pkg/a.py")
    assert team.blame("pkg/a.py") == ["A0", "-", "A0"]


async def test_the_users_file_stays_theirs_when_the_agent_writes_its_like(team, store, workspace):
    (workspace / "mine.py").write_text("one\ntwo\n")
    tick()
    async with store.record(workspace) as recording:
        recording.prompt("Copy it")
        edit(recording, "copy.py", "one\ntwo\n")
    assert team.blame("mine.py") == ["-", "-"]


def test_endings_and_bytes_that_are_not_utf8_change_no_writer(team, workspace, store):
    (workspace / "a.py").write_bytes(b"mine\r\nlast")
    team.agent("A").edits("last", "last\nnew\x0c\u2028line")
    append(workspace / "a.py", b"\r\ncaf\xe9")
    assert team.blame() == ["-", "-", "A0", "-"]
    texts = [line.text for line in store.blame(workspace / "a.py")]
    assert texts == ["mine", "last", "new\x0c\u2028line", "caf\ufffd"]


def test_a_link_is_followed_and_an_empty_file_has_no_lines(team, a, workspace):
    (workspace / "link").symlink_to("a.py")
    (workspace / "empty").touch()
    assert (team.blame("link"), team.blame("empty")) == (["A0", "A0", "A0"], [])


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda path: None, StoreError, "is not there"),
        (lambda path: path.symlink_to("gone"), StoreError, "a link to nothing"),
        (lambda path: path.write_bytes(b"a\0b"), StoreError, "a binary file"),
        (lambda path: path.mkdir(), UsageError, "a directory"),
        (os.mkfifo, UsageError, "not a regular file"),
    ],
)
def test_what_has_no_lines_is_refused(make, error, words, store, workspace):
    make(workspace / "odd")
    with pytest.raises(error, match=words):
        store.blame(workspace / "odd")


def test_a_session_that_cannot_be_read_costs_only_its_own_lines(team, a, store, workspace):
    b = team.agent("B")
    b.edits("two", "2")
    (b.directory / "grokview_settled.json").write_text("{")
    assert team.blame() == ["A0", "-", "A0"]
    (warning,) = store.blame_with_warnings(workspace / "a.py").warnings
    assert b.id in warning


def test_a_warm_cache_reads_no_session_and_holds_no_text(team, a, home, monkeypatch):
    a.edits("two", "a secret")
    assert team.blame() == ["A0", "A1", "A0"]
    monkeypatch.delattr(reading, "SessionReading")
    team.retype("one", "mine")
    assert team.blame() == ["-", "A1", "A0"]
    (cache,) = home.rglob("blame-1.sqlite")
    with contextlib.closing(sqlite3.connect(cache)) as database:
        values = [
            zlib.decompress(value) for (value,) in database.execute("SELECT value FROM known")
        ]
    assert len(values) == 2
    assert b"secret" not in b"".join(values)


def test_a_damaged_cache_changes_nothing(team, a, home):
    a.edits("two", "2")
    team.blame()
    (cache,) = home.rglob("blame-1.sqlite")
    whole = cache.read_bytes()
    chance = random.Random(1)
    used = [at for at, byte in enumerate(whole) if byte]
    for _ in range(12):
        damaged = bytearray(whole)
        damaged[chance.choice(used)] ^= 1 << chance.randrange(8)
        cache.write_bytes(damaged)
        assert team.blame() == ["A0", "A1", "A0"]


def play(team, chance, steps):
    """Let two sessions and the user change a file. Return its lines, each with its true writer."""
    agents = [team.agent(name) for name in "AB"]
    path = team.workspace / "a.py"
    numbers = iter(range(10_000))

    def function(writer):
        body = [f"  call_{next(numbers)}();" for _ in range(chance.randint(1, 3))]
        return [(text, writer) for text in (f"fn f{next(numbers)}() {{", *body, "}", "")]

    def text_of(lines):
        return "".join(f"{text}\n" for text, _ in lines)

    truth = function("-") + function("-")
    path.write_text(text_of(truth))
    for _ in range(steps):
        agent = chance.choice([*agents, None])
        writer = f"{team.names[agent.id]}{agent.prompts}" if agent else "-"
        heads = [at for at, (text, _) in enumerate(truth) if text.startswith("fn")]
        start = chance.choice([at for at, (text, _) in enumerate(truth) if len(text) > 1])
        kind = chance.choice(["line", "line", "function", "removal"])
        if kind == "line":
            end = start + 1
            new = [(f"{truth[start][0]} // {next(numbers)}", writer)]
        else:
            start = chance.choice(heads)
            end = start + 1
            new = function(writer) + truth[start:end]
            if kind == "removal" and start != heads[-1]:
                end = heads[heads.index(start) + 1] + 1
                new = truth[end - 1 : end]
        old = text_of(truth[start:end])
        truth[start:end] = new
        if agent is None:
            path.write_text(text_of(truth))
        elif chance.random() < 0.3:
            agent.writes(text_of(truth))
        else:
            agent.edits(old, text_of(new), snapshots=chance.random() < 0.85)
    return truth


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 15, 30])
def test_no_line_gets_a_wrong_writer_and_few_get_none(seed, team):
    truth = play(team, random.Random(seed), steps=16)
    pairs = list(zip(truth, team.blame(), strict=True))
    assert [pair for pair in pairs if pair[1] not in ("-", pair[0][1])] == []
    missing = [text for (text, writer), found in pairs if text and found != writer]
    assert len(missing) <= len(truth) // 8
