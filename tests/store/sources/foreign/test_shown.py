"""What the exports, search and the list have of another tool's session."""

import os
import time

import pytest

from grokview.export import export
from grokview.render.labels import tool_mark, tool_outcome
from grokview.store import Store
from grokview.store.model.clock import rfc3339
from grokview.store.model.progress import finish
from grokview.store.model.status import Status
from tests.store.sources.claude.transcripts import Transcript
from tests.store.sources.codex import rollout
from tests.support import append


def test_what_an_edit_answered_is_exported_and_searched(foreign, store):
    case = foreign("claude-rewound")
    assert "has been updated" in export(store, case.session, "md")
    assert "has been updated" in export(store, case.session, "html")
    assert [hit.session.id for hit in store.search('"has been updated"')] == [case.id]


def test_a_row_that_a_later_record_drops_leaves_the_index(home):
    with_summary = [*rollout.old_turn("First"), rollout.message("assistant", "Aardvarks")]
    path = rollout.write(home, with_summary)
    assert len(Store().search("aardvarks")) == 1
    append(path, b'{"type": "compacted", "payload": {"message": "Aardvarks"}}\n')
    assert Store().search("aardvarks") == []
    assert len(Store().search('"re first"')) == 1


def test_a_pin_outlasts_the_bounds_and_search_tells_of_them(foreign, cli):
    case = foreign("claude-rewound")
    os.utime(case.files[0], (time.time() - 40 * 86400,) * 2)
    assert "not searched. To add them, raise --foreign-days" in cli("search", "rate").err
    wider = cli("search", "rate", "--foreign-days", "50")
    assert case.id in wider.out
    assert not wider.err
    assert case.id not in cli("list", "--all").out
    cli("pin", case.id)
    assert case.id in cli("list", "--all").out


@pytest.mark.parametrize(
    ("first", "title"), [("<div> is broken", "<div> is broken"), ("<note>Added</note>", "Next")]
)
def test_a_prompt_that_begins_with_a_tag_can_be_the_title(first, title, home):
    log = Transcript(home)
    log.turn(first)
    log.turn("Next")
    assert Store().find(log.id).title == title


def test_a_command_of_the_users_has_no_tick_without_an_exit_code(home):
    log = Transcript(home)
    log.user("<bash-input>false</bash-input>")
    log.user("<bash-stdout></bash-stdout><bash-stderr>no</bash-stderr>")
    [call] = log.calls()
    assert (tool_mark(call), tool_outcome(call)) == ("·", "exit unknown")


def outcomes(conversation):
    return [tool_outcome(entry.tool) for entry in conversation.everything() if entry.tool]


def test_only_the_first_open_call_needs_permission(home):
    log = Transcript(home)
    log.user("Go")
    log.call("Bash", {"command": "a"}, "a")
    log.call("Bash", {"command": "b"}, "b")
    conversation = log.read()
    conversation.note_status(Status("waiting", need="permission"))
    assert outcomes(conversation) == ["needs permission", "running"]
    conversation.note_status(None)
    assert outcomes(conversation) == ["no result", "no result"]


@pytest.mark.parametrize(
    ("age", "lists_sessions", "outcome"),
    [(5, False, "running"), (500, False, "no result"), (5, True, "no result")],
)
def test_an_old_releases_fresh_call_is_running(age, lists_sessions, outcome, home):
    log = Transcript(home)
    log.user("Go")
    log.call("Bash", {"command": "make"})
    then = rfc3339(time.time() - age)
    log.path.write_text(log.path.read_text().replace("2026-01-01T00:00:02.000Z", then))
    if lists_sessions:
        (home / ".claude/sessions").mkdir()
    assert outcomes(Store().conversation(log.session)) == [outcome]


def test_an_open_session_takes_its_own_new_names(home):
    log = Transcript(home)
    log.turn("Go")
    conversation = log.read()
    titles = []
    for fields in ({"aiTitle": "Made"}, {"customTitle": "Given"}, {"aiTitle": "Made again"}):
        log.note("title", sessionId=log.id, **fields)
        log.note("title", sessionId="another", customTitle="Another's")
        finish(conversation.refresh())
        titles.append(conversation.session.title)
    assert titles == ["Made", "Given", "Given"]


def test_a_subagent_is_found_by_the_name_of_its_file(foreign, store):
    path = next(foreign("claude-subagent").root.rglob("agent-*.jsonl"))
    assert store.find(path.stem).path == str(path)


def test_a_patch_of_several_files_names_each_above_its_lines(foreign, store):
    case = foreign("codex-direct")
    text = "\n".join(entry.full_text() for entry in store.read(case.session).entries)
    assert f"{case.cwd}/NOTES.md:\n+" in text
