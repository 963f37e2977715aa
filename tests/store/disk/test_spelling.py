"""Two spellings of one file, on a file system that is made to fold case."""

import os

import pytest

from grokview.store.disk.spelling import Spellings


@pytest.fixture
def folding(monkeypatch):
    """Names are found whatever their case, as on macOS."""
    listdir = os.listdir

    def lexists(path):
        directory, name = os.path.split(path)
        return os.path.isdir(directory) and name.lower() in map(str.lower, listdir(directory))

    monkeypatch.setattr(os.path, "lexists", lexists)


def test_a_name_takes_the_disks_spelling(folding, workspace):
    (workspace / "Src").mkdir()
    (workspace / "Src/Main.py").touch()
    assert Spellings().usual(f"{workspace}/src/MAIN.py") == f"{workspace}/Src/Main.py"


def test_a_file_that_has_gone_keeps_its_first_spelling(folding, workspace):
    spellings = Spellings()
    found = {spellings.usual(f"{workspace}/{name}") for name in ("Gone", "gone")}
    assert found == {f"{workspace}/Gone"}


def test_where_case_matters_they_are_two_files(workspace):
    (workspace / "Here").touch()
    if (workspace / "here").exists():
        pytest.skip("This file system folds case.")
    spellings = Spellings()
    paths = [f"{workspace}/{name}" for name in ("Here", "here", "Gone", "gone")]
    assert [spellings.usual(path) for path in paths] == paths


def test_edits_under_two_spellings_are_one_files(folding, made, store):
    (made.cwd / "Notes").write_text("three")
    for name, pair in (("notes", ("one", "two")), ("NOTES", ("two", "three"))):
        made.turn("Edit")
        made.point(**{name: pair})
    (file,) = store.plan_rewind(made.session, 0).files
    assert (file.path, file.status, file.outcomes["overwrite"]) == ("Notes", "clean", b"one")
