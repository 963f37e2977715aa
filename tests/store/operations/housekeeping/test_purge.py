"""What is left of a session that is gone for good."""

import contextlib
import shutil

import pytest

from grokview.store import Store
from tests.planted import places_with
from tests.support import Handmade, git


@pytest.fixture
def planted(made, store, workspace, home):
    """The word is in the index, which stays open, and in the journal and a draft."""
    Handmade(workspace, "Another").turn("Zebra")
    made.turn("Hello")
    made.turn("The quokka is secret")
    store.search("quokka")
    store.rewind(store.plan_rewind(made.session, 1))
    store.draft(made.session, 1).save("quokka")
    store.pin(made.session)
    with contextlib.closing(store.searcher()):
        store.search("quokka")
        assert len(places_with("quokka", home)) >= 4
        yield made


def test_emptying_leaves_no_word_of_it(planted, store, home):
    store.delete(planted.session)
    assert store.check(None, repair=True).findings == []
    assert store.pinned_ids() == {planted.id}
    store.empty_trash()
    assert (places_with("quokka", home), places_with(planted.id, home)) == ([], [])
    assert (store.pinned_ids(), len(store.search("zebra"))) == (frozenset(), 1)


def test_doctor_does_the_same_for_what_grok_deleted(planted, store, home):
    shutil.rmtree(planted.directory)
    assert store.search("quokka") == []
    (home / "other/sessions").mkdir(parents=True)
    assert Store(home / "other").check(None, repair=True).findings == []
    (store.home / "sessions/unmounted").symlink_to("nowhere")
    assert store.check(None, repair=True).findings == []
    (store.home / "sessions/unmounted").unlink()

    [found] = store.check(None, repair=False).findings
    assert (found.session.id, found.repaired) == (planted.id, False)
    assert store.check(None, repair=True).findings[0].repaired
    assert places_with("quokka", home) == []
    assert store.check(None, repair=False).findings == []


def test_a_worktree_goes_only_when_it_holds_no_work(made, store, project, workspace):
    project({"a.txt": "a\n", ".gitignore": ".env\n__pycache__/\n"})
    made.turn("Hello")
    fork = store.fork(made.session, worktree=True).session
    tree = workspace / fork.cwd
    neighbour = Handmade(tree, "Neighbour")
    deleted = store.delete(fork)

    def obstacle():
        return store.left_worktrees(deleted)[0].obstacle

    assert "Neighbour" in obstacle()
    shutil.rmtree(neighbour.directory)
    (tree / ".env").write_text("KEY=1")
    assert ".env" in obstacle()
    (tree / ".env").rename(tree / "new.txt")
    assert "uncommitted" in obstacle()
    git(tree, "add", ".")
    git(tree, "commit", "-m", "Work")
    assert "not merged" in obstacle()
    git(workspace, "merge", f"grokview/{fork.id[-12:]}")
    (tree / "__pycache__").mkdir()
    (tree / "__pycache__/a.pyc").touch()
    store.remove_worktree(store.left_worktrees(deleted)[0], deleted)
    assert not tree.exists()
    assert "grokview" not in git(workspace, "branch")
