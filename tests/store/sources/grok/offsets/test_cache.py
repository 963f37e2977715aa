"""The cache of scans saves reading, and never changes what a rewind writes."""

import os
import shutil

import pytest

from grokview.store import StalePlanError, Store
from grokview.store.disk import seals
from grokview.store.disk.places import Places
from grokview.store.operations import session_writing
from grokview.store.operations.housekeeping.caches import cached_paths, scrub_caches
from grokview.store.sources.grok.chat.pruning import PLACEHOLDER
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.offsets import kept, shelf
from tests.support import Handmade, append, read_jsonl, tree, write_jsonl

TURNS = 14  # so many that the first results have expired
LAST = TURNS - 1


@pytest.fixture(autouse=True)
def _every_file_is_large(monkeypatch):
    monkeypatch.setattr(kept, "SMALLEST_KEPT", 1)
    monkeypatch.setattr(session_writing, "LARGE_BYTES", 1)


def add_turn(made):
    number = made.prompts
    path = made.cwd / "a.txt"
    before = path.read_text()
    made.prompt(f"Step {number:02}")
    made.replace("a.txt", before, f"v{number:02}\n")
    made.point(**{"a.txt": (before, path.read_text())})
    made.reply("Done.")
    made.end(usage={"inputTokens": 5, "outputTokens": number})


@pytest.fixture
def long(made):
    (made.cwd / "a.txt").write_text("start\n")
    for _ in range(TURNS):
        add_turn(made)
    return made


@pytest.fixture
def scanned(monkeypatch):
    """The offset at which each scan of a log has begun."""
    offsets = []
    scan = LogIndex.scan

    def counting(index):
        offsets.append(index.size)
        return scan(index)

    monkeypatch.setattr(LogIndex, "scan", counting)
    return offsets


def shelves():
    return sorted((Places().cache / shelf.FOLDER).iterdir())


def shown(plan):
    return plan.prompt, plan.prompts, plan.files, plan.warnings, plan.refusal, plan.state


def uncached(made, monkeypatch, work):
    """Return what some work gives when every file counts as small."""
    with monkeypatch.context() as patch:
        patch.setattr(kept, "SMALLEST_KEPT", 1 << 40)
        patch.setattr(session_writing, "LARGE_BYTES", 1 << 40)
        return work(Store(), made.session)


def preview(store, session):
    return shown(store.plan_rewind(session, LAST))


def written(made):
    """Return work that rewinds, gives all the files as they then are, and undoes that."""

    def work(store, session):
        store.rewind(store.plan_rewind(session, LAST), clock=lambda: 1_800_000_000)
        files = tree(made.cwd, made.directory)
        store.undo(store.plan_undo(session))
        return files

    return work


def overwrite(path, old, new):
    """Change bytes in place, and leave the size, the inode and the time as they were."""
    assert len(old) == len(new)
    status = path.stat()
    with open(path, "r+b") as file:
        file.seek(path.read_bytes().rindex(old))
        file.write(new)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_whatever_opened_a_session_spares_the_next_its_scan(long, store, scanned, monkeypatch):
    session = long.session
    expected = uncached(long, monkeypatch, preview)
    for opening in (store.conversation, store.plan_rewind, lambda one: store.diff(one, 0)):
        shutil.rmtree(Places().cache, ignore_errors=True)
        opening(session)
        assert [path.suffix for path in shelves()] == [".chat", ".log", ".points"]
        scanned.clear()
        assert preview(Store(), session) == expected
        assert scanned == [long.log.stat().st_size]


def test_a_grown_session_is_scanned_from_where_it_ended(long, store, scanned, monkeypatch):
    session = long.session
    store.plan_rewind(session)
    size = long.log.stat().st_size
    add_turn(long)
    append(long.points, b'{"prompt_index": 15, "file_')
    scanned.clear()
    recalled = preview(store, session)
    assert scanned == [size]
    assert recalled == uncached(long, monkeypatch, preview)
    assert store.diff(session, TURNS).files[0].added == 1


def test_a_timeline_from_the_cache_is_whole_though_a_plan_extended_it(long, store, monkeypatch):
    monkeypatch.setattr(kept, "_LEAST_GROWTH", 1)
    store.plan_rewind(long.session)
    add_turn(long)
    store.plan_rewind(long.session)
    recalled = store.conversation_tail(long.session)
    list(recalled.refresh())
    assert recalled.scans.is_recalled
    scanned = store.conversation(long.session)
    assert recalled.usage() == scanned.usage()
    assert [e.text for e in recalled.everything()] == [e.text for e in scanned.everything()]


def test_the_lines_about_the_state_are_kept_and_extended(case, store, monkeypatch):
    recorded = case("planned")
    list(store.conversation_tail(recorded.session).refresh())
    assert any("words" in path.name for path in shelves())
    store.rewind(store.plan_rewind(recorded.session))

    def first(store, session):
        return shown(store.plan_rewind(session, 0))

    assert first(store, recorded.session) == uncached(recorded, monkeypatch, first)


def test_old_turns_are_written_as_if_they_had_been_loaded(long, store, monkeypatch):
    items = read_jsonl(long.chat)
    results = [item for item in items if item["type"] == "tool_result"]
    items.remove(results[0])
    items.insert(items.index(results[1]), dict(results[1], content="A first copy."))
    results[5]["content"] = PLACEHOLDER
    write_jsonl(long.chat, items)
    assert store.plan_rewind(long.session, LAST, recover=True)._basis.history.old_turns
    before = tree(long.cwd, long.directory)
    assert written(long)(store, long.session) == uncached(long, monkeypatch, written(long))
    assert tree(long.cwd, long.directory) == before


def in_place(made):
    overwrite(made.log, b'"promptIndex": 13', b'"promptIndex": 12')
    overwrite(made.points, b'"prompt_index": 13', b'"prompt_index": 11')
    overwrite(made.chat, b'"prompt_index": 13', b'"prompt_index": 12')


def replaced(made):
    for path in (made.log, made.chat, made.points):
        path.with_suffix(".new").write_bytes(b"\n" + path.read_bytes())
        path.with_suffix(".new").replace(path)


def cut_and_grown(made):
    for path, lines in ((made.log, 5), (made.chat, 4), (made.points, 1)):
        os.truncate(path, len(b"".join(path.read_bytes().splitlines(True)[:-lines])))
    (made.cwd / "a.txt").write_text("v12\n")
    made.prompts = LAST
    made.turn("Another way, in more words than the first had")
    add_turn(made)


@pytest.mark.parametrize("change", [in_place, replaced, cut_and_grown])
def test_a_rewritten_file_is_scanned_again(long, store, change, monkeypatch):
    timeline = store.conversation_tail(long.session)
    list(timeline.refresh())
    change(long)
    assert preview(store, long.session) == uncached(long, monkeypatch, preview)


def test_a_change_that_no_seal_sees_is_found_before_writing(long, store, monkeypatch):
    monkeypatch.setattr(seals, "_sampled", lambda _path, _length: 0)
    timeline = store.conversation_tail(long.session)
    list(timeline.refresh())
    overwrite(long.log, b'"promptIndex": 12', b'"promptIndeX": 12')  # so #13 is now #12
    long.reply("And so it has grown.")
    stale = store.plan_rewind(long.session, 12)
    assert stale.prompt == "Step 12"
    before = tree(long.cwd, long.directory)
    with pytest.raises(StalePlanError, match="nothing was written"):
        store.rewind(stale)
    assert tree(long.cwd, long.directory) == before
    assert store.plan_rewind(long.session, 12).prompt == "Step 13"


def test_a_command_that_writes_does_not_ask_the_cache(long, store, cli, scanned):
    store.plan_rewind(long.session)
    scanned.clear()
    cli("rewind", long.id, "--before", LAST, "--yes")
    cli("revert", long.id, "--prompts", LAST - 1, "--yes")
    assert (long.cwd / "a.txt").read_text() == "v11\n"
    assert scanned[0] == 0


def test_a_stale_offset_that_the_preview_does_not_show_is_not_written(long, store, monkeypatch):
    monkeypatch.setattr(seals, "_sampled", lambda _path, _length: 0)
    store.plan_rewind(long.session)
    first, second, *rest = long.points.read_bytes().splitlines(keepends=True)
    assert len(first) != len(second)
    with open(long.points, "r+b") as points:
        points.write(b"".join([second, first, *rest, b"\n"]))
    assert written(long)(store, long.session) == uncached(long, monkeypatch, written(long))


def test_a_damaged_or_foreign_file_is_a_miss(long, store, workspace, scanned, monkeypatch):
    session = long.session
    expected = preview(store, session)
    sound = {path: path.read_bytes() for path in shelves()}
    other = Handmade(workspace)
    other.turn("Another session")
    other.point()
    store.plan_rewind(other.session)
    foreign = {path.suffix: path.read_bytes() for path in shelves() if path not in sound}
    chat, log, points = sound.values()

    def in_a_page(path):
        return sound[path].index(b"a.txt" if path.suffix == ".points" else b"Step 05")

    def flipped(data, place):
        return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]

    for damage in (
        lambda path: b"",
        lambda path: sound[path][:40],
        lambda path: sound[path][: in_a_page(path)],
        lambda path: flipped(sound[path], 0),
        lambda path: flipped(sound[path], 30),
        lambda path: flipped(sound[path], in_a_page(path)),
        lambda path: foreign[path.suffix],
        lambda path: {".chat": log, ".log": points, ".points": chat}[path.suffix],
    ):
        for path in sound:
            path.write_bytes(damage(path))
        scanned.clear()
        assert preview(store, session) == expected
        assert scanned == [0]
        assert {path: path.read_bytes() for path in sound} == sound
    monkeypatch.setattr(shelf, "__version__", "9.9")
    scanned.clear()
    assert preview(store, session) == expected
    assert scanned == [0]


def test_a_cache_that_cannot_be_written_changes_nothing(long, home, monkeypatch):
    (home / "a file").touch()
    store = Store(cache_dir=home / "a file/cache")
    assert preview(store, long.session) == uncached(long, monkeypatch, preview)


def test_the_files_are_private_and_a_purge_removes_them(long, store):
    store.plan_rewind(long.session)
    assert {path.stat().st_mode & 0o777 for path in shelves()} == {0o600}
    assert long.session.path in cached_paths(Places().cache)
    scrub_caches(Places().cache, [long.session.path])
    assert shelves() == []


def test_emptying_the_trash_removes_the_scans_of_a_session_that_was_a_link(long, store, home):
    directory = long.session.directory
    directory.symlink_to(directory.rename(home / "elsewhere"))
    store.plan_rewind(long.session)
    assert shelves()
    store.delete(long.session)
    store.empty_trash()
    assert shelves() == []


def test_emptying_the_trash_reaches_the_cache_of_the_same_home_by_another_path(long, store, home):
    (home / "link").symlink_to(store.home)
    shutil.copytree(store.home, home / "copy")
    for name in ("link", "copy"):
        other = Store(home / name)
        other.plan_rewind(other.find(long.session.id))
        assert other.search("Step")
    store.delete(long.session)
    store.empty_trash()
    assert cached_paths(Places(home / "link").cache) == set()
    assert cached_paths(Places(home / "copy").cache)
