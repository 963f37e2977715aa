import os
import shutil
import time

import pytest

from grokview.store import Store
from grokview.store.sources.foreign import kept_versions
from grokview.store.sources.foreign.scans import BoundedList


def found(**settings):
    return [hit.session.id for hit in Store(**settings).search("source:c")]


@pytest.fixture(params=["claude-everyday", "codex-everyday"])
def searched(request, foreign, monkeypatch):
    """Return a case that has rested, and been searched."""
    recorded = foreign(request.param)
    with monkeypatch.context() as patch:
        patch.setattr(kept_versions, "_SETTLED_SECONDS", -60)
        assert recorded.id in found()
    return recorded


def test_a_store_at_rest_is_not_listed_again_until_a_file_changes(searched, monkeypatch):
    before = Store().search("source:c")
    with monkeypatch.context() as patch:
        patch.setattr(BoundedList, "take", None)
        assert Store().search("source:c") == before
    transcript = searched.files[0]
    word = searched.facts["prompts"][0].split()[0]
    transcript.write_text(transcript.read_text().replace(word, "Aardvarks"))
    assert [hit.session.id for hit in Store().search("aardvarks")] == [searched.id]
    for path in searched.files:
        path.unlink()
    assert searched.id not in found()


@pytest.mark.parametrize("change", ["time", "limit", "config", "environment", "store"])
def test_whatever_else_hides_a_session_is_noticed(change, searched, home, monkeypatch):
    tool = searched.facts["tool"]
    settings = {}
    if change == "time":
        later = time.time() + 31 * 86400
        monkeypatch.setattr(time, "time", lambda: later)
    elif change == "limit":
        settings["foreign_limit"] = 0
    elif change == "config":
        os.makedirs(home / ".grok", exist_ok=True)
        (home / ".grok/config.toml").write_text(f"[compat.{tool}]\nsessions = false")
    elif change == "environment":
        monkeypatch.setenv(f"GROK_{tool.upper()}_SESSIONS_ENABLED", "0")
    else:
        shutil.rmtree(searched.root)
    assert found(**settings) == []


def test_a_damaged_file_is_passed_over_and_none_is_kept_of_a_store_in_use(searched, home):
    (kept,) = home.rglob("searched-1/*")
    kept.write_bytes(kept.read_bytes()[:-9])
    os.utime(searched.files[0], (time.time() + 60, time.time() + 60))
    assert searched.id in found()
    assert not kept.exists()
