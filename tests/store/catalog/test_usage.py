"""What sessions spent: every turn once, and nothing unknown taken for zero."""

import shutil
import sqlite3
import time

import pytest

from grokview.store import UsageError
from grokview.store.model.progress import finish
from tests.spending import CENT, fork_of, spend, store_turn, subagent_of, usage
from tests.support import Handmade, git


def cents(store, by="session", since=None):
    report = store.usage(by, since)
    assert sum(row.cost_ticks or 0 for row in report.rows) == (report.total.cost_ticks or 0)
    assert sum(row.input_tokens or 0 for row in report.rows) == (report.total.input_tokens or 0)
    return {row.key: row.cost_ticks and row.cost_ticks // CENT for row in report.rows}


def test_inherited_turns_count_once_whichever_ancestors_are_left(made, store):
    spend(made, 1)
    fork = fork_of(made)
    sibling = fork_of(made)
    spend(fork, 10)
    second = fork_of(fork)
    spend(second, 100)
    assert cents(store) == {made.id: 1, fork.id: 10, second.id: 100}
    assert store.conversation(sibling.session).usage().cost == 0
    details = store.details(second.session)
    assert (details.usage.cost, details.inherited_usage.cost) == (1, 0.11)
    shutil.rmtree(fork.directory)
    assert cents(store) == {made.id: 1, fork.id: 10, second.id: 100}
    shutil.rmtree(made.directory)
    assert cents(store) == {made.id: 1, fork.id: 10, second.id: 100}
    assert [row.session is None for row in store.usage("session").rows] == [False, True, True]


def test_a_subagent_counts_by_itself_only_until_a_turn_of_its_parent_includes_it(made, store):
    made.prompt("Delegate")
    lost = subagent_of(made)
    included = subagent_of(made)
    made.end(usage=usage(None, 100, usageIsIncomplete=True))
    store_turn(made, 1, 100)
    lost.time = made.time
    spend(lost, 10, 1000)
    included.time = lost.time
    spend(included, 100, 2000)
    assert cents(store) == {made.id: 111}
    made.time = included.time
    spend(made, 2, 200)
    store_turn(made, 102, 2200, modelCalls=2)
    assert cents(store) == {made.id: 113}
    assert not store.usage().total.cost_is_partial


def test_a_cancelled_turn_keeps_its_day_though_it_is_stored_with_the_next(made, store):
    spend(made, 1, 100)
    made.time += 86400
    spend(made, 2, 200)
    store_turn(made, 3, 300, modelCalls=2)
    spend(made, 4, 400)  # grok quit before storing it
    assert cents(store, "day") == {"2026-09-21": 1, "2026-09-22": 6}


def test_days_are_local_and_a_period_cuts_by_turn(made, store, in_new_york):
    made.time = int(time.mktime((2026, 11, 1, 23, 59, 57, 0, 0, -1)))  # a day of 25 hours
    spend(made, 1)
    spend(made, 2)
    assert cents(store, "day") == {"2026-11-01": 1, "2026-11-02": 2}
    assert cents(store, since=made.time) == {made.id: 2}
    assert store.usage(since=made.time + 1).total.cost == 0


@pytest.mark.parametrize(
    ("second", "expected"),
    [(7, {"a": 3, "b": 7}), (5, {"a": 3, "b": 5, "unknown": 2}), (9, {"a": 10})],
)
def test_a_turn_is_shared_among_its_models(made, store, second, expected):
    spend(made, 10, 300, modelUsage={"a": usage(3, 100), "b": usage(second, 200)})
    assert cents(store, "model") == expected


def test_worktrees_and_subdirectories_are_their_repositorys(project, workspace, home, store):
    project({"docs/a.md": "a"})
    git(workspace, "worktree", "add", str(home / "tree"))
    for directory in (workspace, workspace / "docs", home / "tree"):
        spend(Handmade(directory), 1)
    spend(Handmade(home / "removed", source_workspace_dir=str(workspace)), 1)
    assert cents(store, "project") == {str(workspace): 4}


def test_what_was_not_recorded_is_unknown(made, workspace, store):
    spend(made, None)
    killed = Handmade(workspace)
    killed.prompt("Work")
    rows = {row.key: row for row in store.usage("session").rows}
    assert (rows[made.id].cost, rows[made.id].input_tokens) == (None, 100)
    assert (rows[killed.id].cost, rows[killed.id].input_tokens) == (None, None)
    assert store.usage().total.cost is None
    spend(made, 5)
    total = store.usage().total
    assert (total.cost, total.cost_is_partial, total.tokens_are_partial) == (0.05, True, True)


def test_a_cancelled_shell_command_repeats_no_usage(made, store):
    spend(made, 1)
    typed = {"type": "text", "text": "! sleep 9", "_meta": {"bash_command": "sleep 9"}}
    made.update("user_message_chunk", content=typed)
    made.end("cancelled", usage=usage(1))
    assert cents(store) == {made.id: 1}


def test_a_damaged_cache_or_an_unreadable_session_changes_no_other_figure(made, store, home):
    spend(made, 1)
    broken = Handmade(made.cwd)
    broken.log.write_bytes("{}\n".encode("utf-16"))
    assert cents(store) == {made.id: 1, broken.id: None}
    database = sqlite3.connect(next(home.glob(".cache/grokview/*/counts-*.sqlite")))
    with database:
        database.execute("UPDATE counts SET usage = substr(usage, 1, 20)")
    database.close()
    assert cents(store) == {made.id: 1, broken.id: None}
    assert store.usage().total.cost_is_partial
    with pytest.raises(UsageError, match="day, project, model, session"):
        store.usage("week")


def test_the_week_begins_on_monday_and_has_no_turn_of_another_project(made, store, monkeypatch):
    made.time = int(time.mktime((2026, 12, 20, 23, 59, 57, 0, 0, -1)))
    monkeypatch.setattr(time, "time", lambda: made.time + 5 * 86400)
    spend(made, 1)
    spend(made, 2)
    fork = fork_of(made)
    spend(fork, 4)
    counts = store.count_cache()
    for session in counts.of_this_week(store.sessions()):
        finish(counts.update(session))
    assert counts.this_week(store.sessions()).cost == 0.06
    assert counts.this_week([fork.session]).cost == counts.last_known(fork.session).cost == 0.04
    counts.forget(fork.session.path)
    assert store.count_cache().last_known(fork.session) is None
    counts.close()
