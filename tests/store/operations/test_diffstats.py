"""The diffstats that the picker shows."""

import contextlib

from grokview.store.catalog.diffstats import DiffstatCache
from grokview.store.operations import diffstats as module
from tests.support import append


async def test_they_agree_with_diff_however_they_are_worked_out(case, store, monkeypatch):
    parent = case("everyday").session
    store.fork(parent, before=2)
    sessions = store.sessions()
    assert len(sessions) == 3  # with its subagent
    diffstats = store.diffstats()
    versions = diffstats.versions(sessions)
    assert diffstats.cached(versions) == {}
    expected = {session: store.diff(session).stat for session in sessions}
    monkeypatch.setattr(module, "_QUICK_SECONDS", -1)
    assert diffstats.work_out_quickly(parent, versions[parent]) is None
    assert await diffstats.work_out_apart(parent, versions[parent]) == expected[parent]
    assert diffstats.cached(versions) == {parent: expected[parent]}
    monkeypatch.setattr(module, "_QUICK_SECONDS", 1000)
    for session in sessions:
        assert diffstats.work_out_quickly(session, versions[session]) == expected[session]
    assert store.diffstats().cached(versions) == expected

    (subagent,) = (session for session in sessions if session.is_subagent)
    assert diffstats.versions([parent]) == {parent: versions[parent]}
    append(subagent.directory / "updates.jsonl", b"\n")
    assert diffstats.cached(diffstats.versions(sessions)) == {}


def test_the_cache_follows_an_edit_holds_no_text_and_can_forget(made, home, store, monkeypatch):
    monkeypatch.setattr(module, "_QUICK_SECONDS", 1000)
    (made.cwd / "secret.txt").write_text("hush\n")
    made.prompt("Whisper")
    diffstats = store.diffstats()
    session = made.session
    diffstats.work_out_quickly(session, diffstats.versions([session])[session])
    made.replace("secret.txt", "hush", "quiet\nplease")
    versions = diffstats.versions([session])
    assert diffstats.cached(versions) == {}
    assert diffstats.work_out_quickly(session, versions[session]) == (1, 2, 1)

    (file,) = home.glob(".cache/grokview/*/diffstats-1.sqlite")
    assert not any(word in file.read_bytes() for word in (b"secret", b"Whisper", b"Handmade"))
    with contextlib.closing(DiffstatCache(file.parent)) as cache:
        cache.forget(session.path)
    assert diffstats.cached(versions) == {}
    file.write_bytes(b"damaged" * 1000)
    assert diffstats.cached(versions) == {}
