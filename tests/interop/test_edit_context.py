"""What the timeline shows of an edit, and the outline of a command, against what grok did."""

import pytest

from grokview.render.diffs.edits import edit_comparisons
from grokview.store.model.progress import finish
from tests.interop.world import LINES, OK, edit, shell, write
from tests.rig.model import call

pytestmark = pytest.mark.interop


def prompts_of(store, session):
    conversation = store.conversation_tail(store.find(session))
    finish(conversation.refresh())
    return conversation.prompts()


def test_every_row_of_an_edit_is_that_line_of_the_file(world, store):
    world.commit_project({"a.txt": f"x foo y foo z\n{LINES}next foo\nend"})
    everywhere = {"old_string": "foo", "new_string": "a\nb", "replace_all": True}
    calls = [
        edit("a.txt", "line 5\n", ""),
        edit("a.txt", "line 9\nline 10", "nine"),
        edit("a.txt", "line 15\n", "fifteen "),
        edit("a.txt", "ne 12", ""),
        edit("a.txt", "line 3", "line 3\nmore\n"),
        call("search_replace", file_path="a.txt", **everywhere),
        write(world.workspace / "a.txt", "no newline"),
    ]
    versions = [world.text("a.txt").split("\n")]
    with world.new_session() as (agent, session):
        for each in calls:
            agent.prompt(session, "Edit", [each], OK)
            versions.append(world.text("a.txt").split("\n"))
    for number, turn in enumerate(prompts_of(store, session)):
        (diff,) = [diff for entry in turn.entries() if entry.tool for diff in entry.tool.diffs]
        rows = [row for part in edit_comparisons(diff) for row in part.all_rows(coloured=False)]
        assert rows[-1].kind == "context" or diff.has_all_lines
        for row in rows:
            text = "".join(token.text for token in row.tokens if token.hue is None)
            is_cut = any("⋯" in token.text for token in row.tokens)
            for line, version in zip(row[1:3], versions[number:], strict=False):
                if line:
                    true = version[line - 1]
                    assert true.startswith(text) if is_cut else true == text


def test_a_turn_is_marked_if_its_last_command_failed(world, store):
    world.commit_project()
    turns = [["true", "exit 3"], ["false", "true"], ["kill -9 $$"], []]
    with world.new_session() as (agent, session):
        for commands in turns:
            agent.prompt(session, "Run", *([shell(command)] for command in commands), OK)
    marks = [turn.last_command_failed for turn in prompts_of(store, session)]
    assert marks == [True, False, True, False]
