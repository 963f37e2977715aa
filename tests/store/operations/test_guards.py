"""What stops a write: a lock, a last-moment change, a grok that opens the session."""

import contextlib
import os

import pytest

from grokview.store import RefusedError, StalePlanError
from grokview.store.disk import writing
from tests.support import append, fake_program, held_open, tree


@pytest.fixture
def recorded(case):
    return case("compacted")


def state(recorded):
    found = tree(recorded.cwd, recorded.directory)
    return {path: file for path, file in found.items() if not path.endswith("events.jsonl")}


@pytest.fixture(params=["rewind", "undo"])
def write(request, recorded, store):
    """A rewind or an undo that is ready to be applied."""
    plan = store.plan_rewind(recorded.session, 6)
    if request.param == "rewind":
        return lambda: store.rewind(plan)
    store.rewind(plan)
    undo = store.plan_undo(recorded.session)
    return lambda: store.undo(undo)


def before_call(monkeypatch, name, is_wanted, happen):
    """Let something happen once, just before the first wanted call of a function of `os`."""
    real = getattr(os, name)
    waiting = [happen]

    def patched(*arguments, **options):
        if waiting and is_wanted(*arguments):
            waiting.pop()()
        return real(*arguments, **options)

    monkeypatch.setattr(os, name, patched)


@pytest.mark.parametrize("name", ["updates.jsonl", "summary.json"])
def test_a_lock_that_is_not_let_go(name, write, recorded, monkeypatch):
    monkeypatch.setattr(writing, "LOCK_PATIENCE", 0.05)
    before = state(recorded)
    with writing.locked(recorded.directory / name), pytest.raises(RefusedError, match=name):
        write()
    assert state(recorded) == before
    write()
    assert state(recorded) != before


@pytest.mark.parametrize("moment", ["while staging", "while replacing"])
def test_a_file_that_is_saved_at_the_last_moment(moment, write, recorded, monkeypatch):
    path = recorded.cwd / "notes/7.md"
    before = state(recorded)

    def save():
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")

    if moment == "while staging":
        before_call(monkeypatch, "fsync", lambda _: True, save)
    else:
        before_call(monkeypatch, "replace", lambda _, to: str(to).endswith("log.txt"), save)
    with pytest.raises(StalePlanError, match=r"notes/7\.md has just changed"):
        write()
    assert path.read_text() == "mine"
    assert state(recorded) | {str(path): None} == before | {str(path): None}


@pytest.mark.parametrize("replaced", ["pending", "log.txt", "summary.json"])
def test_a_grok_that_opens_the_session_meanwhile(replaced, write, recorded, store, monkeypatch):
    before = state(recorded)
    with contextlib.ExitStack() as running:
        before_call(
            monkeypatch,
            "replace",
            lambda _, to: str(to).endswith(replaced),
            lambda: running.enter_context(held_open(recorded.directory)),
        )
        with pytest.raises(StalePlanError, match=r"grok opened the session .* rolled back"):
            write()
    assert state(recorded) == before
    assert store.examine(recorded.session) == []


def test_an_undo_refuses_a_held_session(recorded, store):
    store.rewind(store.plan_rewind(recorded.session, 6))
    plan = store.plan_undo(recorded.session)
    before = state(recorded)
    with held_open(recorded.directory):
        with pytest.raises(RefusedError, match="running grok"):
            store.undo(store.plan_undo(recorded.session))
        with pytest.raises(StalePlanError):
            store.undo(plan)
    assert state(recorded) == before


@pytest.mark.parametrize("newer", ["edit", "link", "directory", "turn"])
def test_an_undo_refuses_to_overwrite_what_is_newer(newer, recorded, store):
    store.rewind(store.plan_rewind(recorded.session, 6))
    earlier_plan = store.plan_undo(recorded.session)
    path = recorded.cwd / "notes/7.md"
    if newer == "edit":
        path.write_text("mine")
    elif newer == "link":
        path.symlink_to("0.md")
    elif newer == "directory":
        path.mkdir()
    else:
        append(recorded.log, b'{"update": {"sessionUpdate": "user_message_chunk"}}\n')
    before = state(recorded)
    with pytest.raises(StalePlanError, match="since the preview"):
        store.undo(earlier_plan)
    with pytest.raises(RefusedError, match="Nothing was written"):
        store.undo(store.plan_undo(recorded.session))
    assert state(recorded) == before


def test_an_undo_refuses_a_damaged_copy(recorded, store, cli, home):
    store.rewind(store.plan_rewind(recorded.session, 6))
    (entry,) = home.rglob("*.applied")
    for copy in entry.glob("?" * 64):
        copy.write_text("damaged")
    before = state(recorded)
    assert "damaged or gone" in cli("undo", recorded.id, "--yes", code=1).err
    assert state(recorded) == before


def test_resume_warns_of_a_second_grok(recorded, cli, home):
    fake_program(home / "bin", "grok", "")
    with held_open(recorded.directory):
        assert "running grok holds" in cli("resume", recorded.id, "--print").err
        assert cli("resume", recorded.id, "--fork-session", "--print").err == ""
    assert cli("resume", recorded.id, "--print").err == ""
