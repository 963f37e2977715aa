"""Sessions that grok records here and now, rewound or forked by us, and resumed by grok."""

from pathlib import Path

import pytest

from grokview.store import RefusedError
from tests.cases import outline, recoverable
from tests.driving import driving
from tests.interop.steps import bang, image, resumed, text, wait_until
from tests.rig.model import call, say, think, web_search
from tests.support import commit_everything, read_jsonl, tree


def work(number):
    write = call("write", file_path=f"file{number}", content=f"text {number}\n")
    return (
        [think(f"Thought {number}"), write],
        [call("read_file", target_file=f"file{number}")],
        [say(f"Reply {number}")],
    )


def record(rig, cwd, script):
    """Returns the session, and what the model was sent ahead of each prompt."""
    agent, seen = rig.agent(), []
    session = agent.new_session(cwd)
    for step in script:
        if step == "compact":
            agent.compact(session)
        elif step == "restart":
            agent.__exit__()
            agent = rig.agent()
            agent.load(session, cwd)
        elif isinstance(step, list) and "_meta" in step[0]:
            agent.prompt(session, step)
        else:
            first = len(rig.model.requests)
            agent.prompt(session, step, *work(len(seen)))
            seen.append(outline(rig.model.requests[first]["input"])[:-1])
    agent.__exit__()
    return session, seen


MANY = [f"p{number}" for number in range(18)]
SCRIPTS = {
    "compacted": (["p0", "p1", "compact", "p2", "p3", "compact", "p4"], 3),
    "pruned and compacted": ([*MANY, "compact", "last"], 15),
    "pruned": (MANY, 14),
    "commands": (["p0", bang("echo one"), "p1", "restart", bang("echo two"), "p2", "p3"], 2),
    "an image alone": (["p0", [image()], "p2", "restart", "p3", "p4"], 3),
    "text, image, text": (["p0", [text("a"), image(), text("b")], "p2", "restart", "p3", "p4"], 3),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_grok_goes_on_from_our_fork_and_our_rewind(name, rig, store, workspace):
    script, before = SCRIPTS[name]
    session_id, seen = record(rig, workspace, script)
    session = store.find(session_id)
    fork = store.fork(session, before=before).session
    store.rewind(store.plan_rewind(session, before))
    assert sorted(path.name for path in workspace.iterdir()) == sorted(
        f"file{n}" for n in range(before)
    )
    assert resumed(rig, session_id, workspace) == (before, seen[before])
    assert resumed(rig, fork.id, workspace)[1] == seen[before]
    assert store.read(session).prompt_count == before + 1


def test_a_command_ahead_of_the_first_prompt_leaves_only_the_fork(rig, store, workspace):
    session_id, seen = record(rig, workspace, [bang("echo first"), "p0", "p1"])
    with pytest.raises(RefusedError, match="Fork instead"):
        store.rewind(store.plan_rewind(store.find(session_id), 1))
    fork = store.fork(store.find(session_id), before=1).session
    assert resumed(rig, fork.id, workspace) == (1, seen[1])


def test_every_kind_of_result_comes_back_from_the_log(rig, store, workspace):
    (workspace / "empty").touch()
    calls = [
        call("read_file", target_file="empty"),
        call("read_file", target_file="missing"),
        call("list_dir", target_directory="missing"),
        call("grep", pattern="nothing"),
        call("no_such_tool", a=1),
        call("scheduler_list"),
        call("run_terminal_command", command="seq 1 20000; exit 3", description="Count"),
    ]
    with rig.agent() as agent:
        session = agent.new_session(workspace)
        agent.prompt(session, bang("echo mine"))
        agent.prompt(
            session,
            [text("a"), image(), text("b")],
            [web_search("q"), say("Looking"), *calls],
            [say("ok")],
        )
        agent.prompt(session, "Last")
    expected, directory = outline(rig.model.last_input())[:-1], rig.session_dir(session)
    chat = directory / "chat_history.jsonl"
    chat.write_bytes(b"".join(chat.read_bytes().splitlines(keepends=True)[:2]))
    fork = store.fork(store.find(session), before=1).session
    assert resumed(rig, fork.id, workspace)[1] == recoverable(expected, directory)


def test_a_cancelled_turn_is_reversed_and_a_held_session_refused(rig, store, workspace):
    (workspace / "twice").write_text("x\ny\nx\n")
    (workspace / "windows").write_bytes(b"one\r\ntwo\r\n")
    (workspace / "whole").write_bytes(b"old\r\n")
    before = tree(workspace)
    edits = [
        call(
            "search_replace", file_path="twice", old_string="x", new_string="a\nb", replace_all=True
        ),
        call("search_replace", file_path="windows", old_string="one\ntwo", new_string="1\n2"),
        call("write", file_path="whole", content="new\n"),
        call("write", file_path="deep/new", content="new\n"),
    ]
    slow = call("run_terminal_command", command="sleep 30", description="Wait")
    with rig.agent() as agent:
        session_id = agent.new_session(workspace)
        finish = agent.begin_prompt(session_id, "Edit", edits, [slow])
        wait_until(
            lambda: (
                b"sleep 30"
                in b"".join(
                    p.read_bytes() for p in rig.session_dir(session_id).glob("updates.jsonl")
                )
            )
        )
        session = store.find(session_id)
        assert "middle of a turn" in store.plan_rewind(session, 0, "files").refusal
        agent.notify("session/cancel", sessionId=session_id)
        finish()
        wait_until(lambda: store.plan_rewind(session, 0, "files").refusal is None)
        assert "running grok" in store.plan_rewind(session, 0).refusal
        store.rewind(store.plan_rewind(session, 0, "files"))
    assert tree(workspace) == before


def test_undo_after_grok_has_merely_opened_the_session(rig, store, workspace):
    session_id, seen = record(rig, workspace, ["p0", "p1", "p2"])
    session, files = store.find(session_id), tree(workspace)
    store.rewind(store.plan_rewind(session, 1))
    with rig.agent() as agent:
        agent.load(session_id, workspace)
    store.undo(store.plan_undo(session))
    assert tree(workspace) == files
    assert (
        read_jsonl(session.directory / "updates.jsonl")[-1]["params"]["update"]["sessionUpdate"]
        == "background_tasks"
    )
    count, sent = resumed(rig, session_id, workspace)
    assert (count, sent[: len(seen[2])], sent[-1]) == (3, seen[2], "assistant: Reply 2")


def test_grok_works_in_our_worktree(rig, store, workspace):
    commit_everything(workspace)
    session_id, seen = record(rig, workspace, ["p0", "p1"])
    fork = store.fork(store.find(session_id), before=1, worktree=True).session
    root = Path(fork.cwd)
    with rig.agent() as agent:
        agent.load(fork.id, root)
        first = len(rig.model.requests)
        agent.prompt(
            fork.id,
            "Write",
            [call("write", file_path=f"{workspace}/later", content="x")],
            [say("ok")],
        )
    assert outline(rig.model.requests[first]["input"])[:-1] == seen[1]
    assert sorted(path.name for path in root.iterdir()) == [".git", "file0", "later"]
    assert not (workspace / "later").exists()


async def test_a_running_groks_turn_appears_in_an_open_timeline(rig, store, workspace):
    with rig.agent() as agent:
        session = agent.new_session(workspace)
        agent.prompt(session, "First", [say("One")])
        async with driving(store.find(session)) as ui:
            await ui.sees("One", "● idle")
            agent.begin_prompt(session, "Second", *work(1))
            await ui.sees("#1 you", "Write file1", "Reply 1")
