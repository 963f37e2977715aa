"""What `Store.diff` says that prompts changed, and how two attempts differ."""

import shutil

import pytest

from grokview.store import UsageError
from tests.support import Handmade, edit, shell, tick

LINES = "".join(f"line {number}\n" for number in range(1, 31))


def changed(*numbers):
    """Return the text with these lines rewritten."""
    text = LINES
    for number in numbers:
        text = text.replace(f"line {number}\n", f"new {number}\n")
    return text


def edit_lines(made, *numbers, name="a.py", is_cancelled=False):
    """One turn that rewrites some lines, with its snapshots unless it is cancelled."""
    before = (made.cwd / name).read_text()
    made.prompt("Edit")
    for number in numbers:
        made.replace(name, f"line {number}\n", f"new {number}\n")
    if not is_cancelled:
        made.point(**{name: (before, (made.cwd / name).read_text())})
    made.end("cancelled" if is_cancelled else "end_turn")


def save(made, old, new):
    path = made.cwd / "a.py"
    path.write_text(path.read_text().replace(old, new))


def texts(files):
    return [(file.before.data.decode(), file.after.data.decode()) for file in files]


@pytest.fixture(autouse=True)
def _a_file(workspace):
    (workspace / "a.py").write_text(LINES)


def test_a_range_keeps_the_users_edit_apart(store, made):
    edit_lines(made, 2)
    save(made, "line 15\n", "new 15\n")
    edit_lines(made, 28)
    changes = store.diff(made.session)
    assert texts(changes.files) == [(changed(15), changed(2, 15, 28))]
    assert texts(changes.by_others) == [(changed(2), changed(2, 15))]
    assert not changes.files[0].mixed
    assert [step.prompt_index for step in changes.files[0].steps] == [0, 1]
    assert store.diff(made.session, 1).by_others == ()
    assert store.changes(made.session).before(1) == changes.by_others


def test_a_range_is_mixed_if_the_user_changed_the_agents_lines(store, made):
    edit_lines(made, 2)
    save(made, "new 2\n", "my line 2\n")
    edit_lines(made, 2)
    changes = store.diff(made.session, (0, 1))
    assert [file.mixed for file in changes.files] == [True]
    assert "not the agent's: a.py" in changes.warnings[0]
    assert [file.mixed for file in store.diff(made.session, 1).files] == [False]


def test_a_range_keeps_a_change_that_was_undone_in_between(store, made):
    edit_lines(made, 2)
    save(made, "new 2\n", "line 2\n")
    edit_lines(made, 28)
    assert texts(store.diff(made.session).files) == [(LINES, changed(2, 28))]


@pytest.mark.parametrize("ran_a_command", [False, True])
def test_a_change_within_a_turn_is_the_users_only_if_no_command_ran(store, made, ran_a_command):
    made.prompt("Edit")
    made.replace("a.py", "line 2\n", "new 2\n")
    if ran_a_command:
        made.call("run_terminal_command", {"command": "make"})
    made.point(**{"a.py": (LINES, changed(2, 20))})
    made.end()
    changes = store.diff(made.session, 0)
    after = changed(2, 20) if ran_a_command else changed(2)
    assert texts(changes.files) == [(LINES, after)]
    assert changes.files[0].mixed == ran_a_command
    assert len(changes.by_others) == (0 if ran_a_command else 1)
    assert any("Commands ran in #0" in text for text in changes.warnings) == ran_a_command


@pytest.mark.parametrize("known_from", ["an earlier turn", "a later turn", "the disk"])
def test_a_cancelled_turn_gets_its_text_from_elsewhere(store, made, known_from):
    if known_from == "an earlier turn":
        edit_lines(made, 2)
    before = (made.cwd / "a.py").read_text()
    edit_lines(made, 10, is_cancelled=True)
    cancelled = made.prompts - 1
    if known_from == "a later turn":
        edit_lines(made, 20)
    if known_from != "the disk":
        shutil.rmtree(made.cwd)
    after = before.replace("line 10\n", "new 10\n")
    assert texts(store.diff(made.session, cancelled).files) == [(before, after)]


def test_a_file_whose_text_nothing_has_is_still_listed(store, made):
    edit_lines(made, 10, is_cancelled=True)
    (made.cwd / "a.py").unlink()
    changes = store.diff(made.session)
    (file,) = changes.files
    assert (file.status, file.is_known, file.added, file.removed) == ("modified", False, 1, 1)
    assert "Nothing recorded" in changes.warnings[0]


def test_an_abandoned_turn_counts_only_around_it(store, made):
    edit_lines(made, 2)
    edit_lines(made, 10, is_cancelled=True)
    made.update("rewind_marker", target_prompt_index=1)
    made.prompts = 1
    edit_lines(made, 20)
    assert texts(store.diff(made.session, 0).files) == [(LINES, changed(2))]
    assert texts(store.diff(made.session, 1).files) == [(changed(2, 10), changed(2, 10, 20))]
    both = store.diff(made.session, (0, 1))
    assert texts(both.files) == [(LINES, changed(2, 10, 20))]
    assert "abandoned" in both.warnings[0]
    assert store.changes(made.session).before(1) == ()


def test_a_background_subagent_counts_under_the_prompt_that_started_it(store, made):
    late = "2030-01-01T00:00:00Z"
    child = Handmade(made.cwd, session_kind="subagent", updated_at=late)
    made.prompt("Delegate")
    made.update("subagent_spawned", subagent_id=child.id, child_session_id=child.id)
    made.end()
    edit_lines(made, 2)
    child.time = made.time
    edit_lines(child, 20)
    (file,) = store.diff(made.session, 0).files
    assert texts([file]) == [(changed(2), changed(2, 20))]
    assert [step.subagent_id for step in file.steps] == [child.id]
    assert texts(store.diff(made.session, 1).files) == [(LINES, changed(2))]
    assert store.diff(made.session, 1).by_others == ()


def test_stats_follow_a_growing_session(store, made):
    for number in (2, 4, 6):
        edit_lines(made, number)
    changes = store.changes(made.session)
    assert changes.known_stat(0) is None
    assert [changes.stat(index) for index in range(3)] == [(1, 1, 1)] * 3
    assert not changes.refresh()
    made.prompt("More")
    made.replace("a.py", "line 10\n", "new 10\n")
    assert changes.stat(3) == (1, 1, 1)
    made.replace("a.py", "line 20\n", "a\nb\n")
    assert changes.refresh()
    assert changes.known_stat(0) == (1, 1, 1)
    assert changes.stat(3) == (1, 3, 2)


def test_paths_and_senseless_requests(store, made):
    (made.cwd / "src").mkdir()
    (made.cwd / "src/b.py").write_text(LINES)
    edit_lines(made, 2)
    edit_lines(made, 2, name="src/b.py")
    session = made.session
    for paths in (["src"], "./src/b.py", [made.cwd / "src/"]):
        assert [file.path for file in store.diff(session, paths=paths).files] == ["src/b.py"]
    assert store.diff(session, paths=["sr"]).files == ()
    for prompts in (2, -1, (1, 0), (0, 2), range(3), "0"):
        with pytest.raises(UsageError):
            store.diff(session, prompts)
    with pytest.raises(UsageError):
        store.diff(session, 0, against=session)


async def turn(recording, **files):
    recording.prompt(f"Write {' '.join(files)}")
    for name, text in files.items():
        edit(recording, name, text)
    tick()
    recording.respond(f"Wrote {' '.join(files)}")
    recording.end_turn(input_tokens=10, output_tokens=1, cost=0.25)
    await recording.flush()
    tick()


async def test_a_rewind_of_the_files_changes_no_diff(store, workspace):
    async with store.record(workspace) as recording:
        await turn(recording, x="0\n")
        await turn(recording, x="1\n", y="1\n")
        recording.prompt("Move it")
        shell(recording, "true")
        recording.end_turn()
    session = recording.session
    diffs = [store.diff(session, index) for index in range(3)]
    (workspace / "y").write_text("mine\n")  # so its snapshots are carried, and x's are dropped
    store.rewind(store.plan_rewind(session, before=1, mode="files"))
    assert (workspace / "x").read_text() == "0\n"
    assert [store.diff(session, index) for index in range(3)] == diffs


async def test_siblings_in_one_directory_are_compared_as_each_left_it(store, workspace):
    async with store.record(workspace) as recording:
        await turn(recording, x="shared\n")
    attempts = [store.fork(recording.session).session for _ in range(2)]
    for session, name in zip(attempts, ("one", "two"), strict=True):
        tick()
        async with store.continue_recording(session) as attempt:
            await turn(attempt, x=f"{name}\n", **{name: f"only {name}\n"})
        (workspace / name).unlink()
    comparison = store.compare(*attempts)
    files = comparison.changes.files
    assert [(file.path, file.before.data, file.after.data) for file in files] == [
        ("one", b"only one\n", None),
        ("two", None, b"only two\n"),
        ("x", b"one\n", b"two\n"),
    ]
    assert comparison.shared_prompts == store.conversation(attempts[0]).inherited_prompts() == 1
    assert (comparison.second.last_reply, comparison.second.usage.cost) == ("Wrote x two", 0.25)


async def test_unrelated_sessions_are_compared_by_name(store, home):
    sessions = []
    for name in ("one", "two"):
        (home / name).mkdir()
        async with store.record(home / name) as recording:
            await turn(recording, same="same\n", x=f"{name}\n")
        sessions.append(recording.session)
    assert texts(store.diff(sessions[0], against=sessions[1]).files) == [("one\n", "two\n")]
    assert store.diff(sessions[0], against=sessions[0]).files == ()


def test_edits_since_the_last_turn_show_once_it_has_ended_and_reverts_do_not(store, made):
    edit_lines(made, 2)
    edit_lines(made, 8)
    plan = store.plan_revert(made.session, 0)
    store.revert(plan)
    assert store.changes(made.session).since() == ()
    save(made, "line 15\n", "new 15\n")
    assert texts(store.changes(made.session).since()) == [(changed(8), changed(8, 15))]
    made.prompt("Still at work")
    assert store.changes(made.session).since() == ()
