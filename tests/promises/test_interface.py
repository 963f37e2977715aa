"""The release's public interface still exists, and works."""

import re
import shlex
import time
from operator import attrgetter
from pathlib import Path

import pytest

import grokview.store
from grokview.cli.parser import build_parser
from grokview.store import (
    AssistantItem,
    Call,
    ChatState,
    RefusedError,
    Snapshot,
    StalePlanError,
    Store,
    StoreError,
    SystemItem,
    UsageError,
)
from tests.promises import released
from tests.promises.released import KILLED, SHOP, STATE

INTERFACE = released.expected("interface")
NEW_ID = "01900000-0000-7000-8000-00000000000b"


def test_every_name_is_exported():
    for name in INTERFACE["names"]:
        assert name in grokview.store.__all__
        assert getattr(grokview.store, name)


def test_the_errors_keep_their_family():
    assert issubclass(StalePlanError, RefusedError)
    assert issubclass(RefusedError, StoreError)
    assert issubclass(UsageError, StoreError)


@pytest.mark.parametrize("name", INTERFACE["signatures"])
def test_every_call_that_was_valid_still_is(name):
    old = INTERFACE["signatures"][name]
    new = released.parameters(attrgetter(name)(grokview.store))
    positional = old[: old.index("*")]
    assert new[: len(positional)] == positional
    assert set(old) <= set(new)
    assert [word for word in new if word not in old and "=" not in word] == []


def use_the_store(store, shop):
    """Call each method of `Store` that is not for recording, and return what they gave."""
    session = store.find(SHOP)
    assert session in store.sessions(project=shop)
    transcript = store.read(session)
    (hit,) = store.search("coupon", limit=1)
    plan = store.plan_rewind(session, before=1, mode="all")
    assert isinstance(store.rewind(plan, choices=plan.choices(on_conflict="merge")), list)
    undo_plan = store.plan_undo(session)
    assert isinstance(store.undo(undo_plan, keep_changed=True), list)
    fork = store.fork(session, before=1, branch=None, session_id=None, cwd=shop, worktree=False)
    (finding,) = store.examine(store.find(KILLED), repair=True)
    entry = transcript.entries[0]
    return [session, transcript, entry, hit, plan, plan.files[0], undo_plan, fork, finding]


async def use_a_recording(store, shop):
    call = Call.of("write", file_path="new.txt", content="new\n")
    settings = {"title": "New", "model": "m", "system_prompt": "Be brief.", "context_window": 9000}
    async with store.record(shop, session_id=NEW_ID, clock=time.time, **settings) as recording:
        recording.prompt("Write it", reason=None)
        recording.inject("Remember.", reason="system_reminder")
        recording.stream("I will")
        recording.respond(" write it.", thought="Easy.", calls=[call])
        with recording.editing(call, "new.txt"):
            (shop / "new.txt").write_text("new\n")
        recording.tool_result(call, "Wrote it.", failed=False, exit_code=0)
        recording.log({"sessionUpdate": "plan", "entries": []})
        recording.end_turn("end_turn", input_tokens=9, output_tokens=1, cost=0.01)
        recording.compact("It is written.")
        await recording.flush()
    continued = store.continue_recording(store.find(NEW_ID))
    continued.prompt("Again")
    await continued.close()
    assert store.read(store.find("New")).prompt_count == 2
    return [call, recording]


async def use_a_chat_state():
    chat = ChatState([SystemItem(content="Be brief.")])
    snapshot = await chat.snapshot()
    chat.push(AssistantItem(content="", tool_calls=[Call.of("read_file")]))
    chat.halt("cancelled")
    chat.report_tokens(100)
    kinds = [item.type for item in await chat.build_request()]
    assert kinds == ["system", "assistant", "tool_result"]
    chat.truncate(0)
    chat.restore(Snapshot(conversation=snapshot.conversation))
    assert await chat.items() == snapshot.conversation
    await chat.close()
    return [chat, snapshot]


async def test_every_documented_member_is_there(shop, home):
    store = Store(home / ".grok", cache_dir=home / "cache", state_dir=home / STATE)
    values = [store, *use_the_store(store, shop)]
    values += await use_a_recording(store, shop)
    values += await use_a_chat_state()
    for name, members in INTERFACE["members"].items():
        (value,) = [value for value in values if isinstance(value, getattr(grokview.store, name))]
        assert [member for member in members if not hasattr(value, member)] == [], name


def test_every_public_member_of_the_store_is_documented_or_provisional():
    page = (Path(__file__).parents[2] / "docs/library.md").read_text("utf-8")
    unmarked = []
    for name, member in vars(Store).items():
        function = member.fget if isinstance(member, property) else member
        is_provisional = getattr(function, "is_provisional", False)
        is_documented = re.search(rf"`(Store\.|store\.)?{name}[`(]", page)
        if not (name.startswith("_") or is_provisional or is_documented):
            unmarked.append(name)
    assert unmarked == []  # the page has it only as the argument that it gives back


def test_every_command_and_flag_is_there():
    flags = released.flags(build_parser())
    for command, old_flags in INTERFACE["flags"].items():
        assert set(old_flags) <= set(flags[command]), command


def test_the_command_lines_use_every_flag():
    lines = [shlex.split(line) for line in INTERFACE["runs"]]
    for command, flags in INTERFACE["flags"].items():
        used = {word for line in lines if not command or command in line for word in line}
        assert set(flags) - used <= {"-h", "--help", "--home"}, command


@pytest.mark.parametrize("line", INTERFACE["runs"])
def test_a_command_line_ends_as_it_did_and_prints_its_keys(line, shop, cli):
    released.make_repository(shop)
    old = INTERFACE["runs"][line]
    result = cli(*shlex.split(line), code=old["exit_code"])
    if "--json" in line:
        assert set(old["keys"]) <= released.json_keys(result.json)
