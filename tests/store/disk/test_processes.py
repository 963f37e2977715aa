import os

import pytest

from grokview.store.disk import processes


@pytest.mark.parametrize("has_proc", [processes._HAS_PROC, False], ids=["usual", "psutil"])
def test_a_file_that_is_only_read_is_not_held(has_proc, tmp_path, monkeypatch):
    """Else our own look at a session's events would pass for a grok, and roll a rewind back."""
    monkeypatch.setattr(processes, "_HAS_PROC", has_proc)
    path = tmp_path.resolve() / "events.jsonl"

    def held():
        return processes.files_being_written(os.getpid(), lambda name: name == str(path))

    with open(path, "ab"):
        assert held() == [str(path)]
    with open(path, "rb"):
        assert held() == []
