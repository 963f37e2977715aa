"""Every tool has a readable row and its whole result, wherever grok keeps that."""

import os
import tracemalloc

import pytest

from grokview.render import pieces
from grokview.render.entries import EntryPainter
from grokview.render.labels import tool_title
from grokview.render.lines import plain
from grokview.render.palette import palette_for
from grokview.store.model.output_file import BLOCK_BYTES, OutputFile
from grokview.store.sources.grok.tools.table import TOOLS, WORDINGS
from tests.driving import driving
from tests.support import Handmade, append

LONG = "first\n" + "filler\n" * 2000 + "okapi\n" + "filler\n" * 2000 + "last\n"
CUT = "first\n... (output truncated) ...\nlast\n"


@pytest.fixture
def made(workspace):
    session = Handmade(workspace)
    session.prompt("Go")
    return session


def calls(store, session):
    return [entry.tool for entry in store.read(session).entries if entry.tool]


def log_call(made, name, arguments, raw, call_id="c", kind="other", **ending):
    made.update("tool_call", toolCallId=call_id, title=name, rawInput=arguments)
    made.update("tool_call_update", toolCallId=call_id, kind=kind, title="Tool call")
    if raw is not None:
        ending = {"status": "completed", **ending}
        made.update("tool_call_update", toolCallId=call_id, rawOutput=raw, **ending)


def run_command(made, output=LONG, call_id="c", **fields):
    """Log a command whose output is cut, and return the file that has all of it."""
    (made.directory / "terminal").mkdir(exist_ok=True)
    path = made.directory / "terminal" / f"{call_id}.log"
    path.write_text(output)
    raw = {"type": "Bash", "output": list(CUT.encode()), "output_for_prompt": f"exit: 0\n{CUT}"}
    raw |= {"truncated": True, "output_file": str(path), "total_bytes": len(output), **fields}
    log_call(made, "run_terminal_command", {"command": "make"}, raw, call_id, "execute")
    return path


def drawn(entry):
    painter = EntryPainter(palette_for(True, "#ffffff", "#000000"))
    return [plain(line).strip() for piece in painter(entry, True) for line in piece.draw(80)]


def test_tools_that_share_a_type_of_result_word_it_alike():
    for tool in TOOLS.values():
        for result in tool.results:
            assert WORDINGS[result.type] is result.wording


@pytest.mark.parametrize(
    ("name", "arguments", "title"),
    [
        ("run_terminal_command", {"command": "rm -r build"}, "Run rm -r build"),
        ("read_file", {"file_path": "a.py"}, "Read a.py"),
        ("use_tool", {"tool_name": "tix__get", "tool_input": {}}, "Call tix__get"),
        ("apply_patch", {"patch": "*** Add File: a\n+x\n*** Delete File: b\n"}, "Patch a, b"),
        ("ask_user_question", {"questions": [{"question": "Which?"}]}, "Ask Which?"),
        ("wait_commands_or_subagents", {"task_ids": ["1", "2"]}, "Wait for 1, 2"),
        ("scheduler_list", {}, "List the scheduled jobs"),
        ("novel", {"depth": 3, "target": "moon"}, "novel moon"),
        ("read_file", ["odd"], "read_file"),
    ],
)
def test_a_call_has_its_title_from_its_first_line(name, arguments, title, made, store):
    made.update("tool_call", toolCallId="c", title=name, rawInput=arguments)
    assert [tool_title(call) for call in calls(store, made.session)] == [title]


@pytest.mark.parametrize(
    "raw",
    [
        {"type": "Novel", "report": {"parts": [{"words": "a numbat"}], "count": 1}},
        {"type": "Novel", "stdout": list(b"a numbat")},
        {"type": "Novel", "only": "a numbat"},
        {"type": "TaskOutput", "Result": {"output": "a numbat"}},
        ["a numbat"],
        "a numbat",
    ],
)
def test_an_unknown_result_shows_its_text_and_is_not_exact(raw, made, store, cli):
    log_call(made, "novel", {"filter": {"any": [{"animal": "quokka"}]}}, raw)
    (call,) = calls(store, made.session)
    assert (call.result, call.result_is_exact) == ("a numbat", False)
    for command in (["show"], ["export"], ["export", "--format", "html"]):
        text = cli(*command, made.id).out
        assert "a numbat" in text
        assert "animal: quokka" in text
    assert store.search("numbat")
    assert store.search("quokka")


def test_a_result_without_text_shows_its_figures(made, store):
    log_call(made, "novel", {}, {"type": "Novel", "count": 3})
    assert calls(store, made.session)[0].output == "count: 3"


@pytest.mark.parametrize("odd", [None, 7, "x", [1], {"results": [{"duration_secs": 1.0}]}])
def test_no_shape_of_a_known_result_is_an_error(odd, made, store):
    names = ["Result", "MultiResult", "Entered", "PlanReady", "FileContent", "output", "tasks"]
    for result_type in WORDINGS:
        raw = {"type": result_type, **dict.fromkeys([*names, "output_file", "citations"], odd)}
        log_call(made, "novel", odd, raw, call_id=result_type)
    texts = [call.full_text() for call in calls(store, made.session)]
    assert len(texts) == len(WORDINGS)


def test_a_result_that_a_reminder_may_have_followed_is_not_exact(made, store):
    for call_id in "abcd":
        log_call(made, "novel", {}, {"type": "Text", "text": "ok"}, call_id)
        if call_id == "b":
            made.update("task_completed", will_wake=True)
    made.end()
    made.update("task_completed", will_wake=True)
    exact = [call.id for call in calls(store, made.session) if call.result_is_exact]
    assert exact == ["a", "d"]


def test_long_output_is_whole_everywhere_but_in_the_result(made, store, cli):
    run_command(made)
    for command in (["show"], ["show", "--json"], ["export"], ["export", "--format", "html"]):
        assert cli(*command, made.id).out.count("filler") == 4000
    assert [hit.prompt_index for hit in store.search("okapi")] == [0]
    entry = store.read(made.session).entries[-1]
    assert drawn(entry)[2:] == LONG.splitlines()
    assert entry.tool.result == f"exit: 0\n{CUT}"


async def test_finding_reaches_into_saved_output(made):
    run_command(made)
    async with driving(made.session) as ui:
        await ui.sees("Run make")
        await ui.press("slash", *"okap", "enter")
        await ui.sees("okapi")


def test_a_fork_reads_its_parents_file(made, store):
    run_command(made)
    made.end()
    assert "okapi" in calls(store, store.fork(made.session).session)[0].full_text()


def test_a_moved_store_still_has_the_file(made, store):
    run_command(made, output_file=f"/old/home/sessions/group/{made.id}/terminal/c.log")
    assert "okapi" in calls(store, made.session)[0].full_text()


@pytest.mark.parametrize("trouble", ["missing", "link", "pipe", "outside", "null"])
def test_the_log_has_to_do_if_the_file_will_not(trouble, made, store, tmp_path):
    elsewhere = tmp_path / "other.log"
    elsewhere.write_text(LONG)
    logged_paths = {"outside": elsewhere, "null": "terminal/\0.log"}
    fields = {"output_file": str(logged_paths[trouble])} if trouble in logged_paths else {}
    path = run_command(made, **fields)
    path.unlink()
    if trouble == "link":
        path.symlink_to(elsewhere)
    elif trouble == "pipe":
        os.mkfifo(path)
    assert "".join(calls(store, made.session)[0].output_parts()) == CUT


def test_an_id_cannot_lead_out_of_the_session(made, store):
    (made.directory / "terminal").mkdir()
    (made.directory.parent / "other.log").write_text(LONG)
    log_call(made, "bash", {"command": "make"}, None, "../../other", "execute")
    assert calls(store, made.session)[0].output_file() is None


def test_a_repeated_id_gives_the_file_to_the_last_command_only(made, store):
    run_command(made)
    made.end()
    made.prompt("Again")
    run_command(made, LONG.replace("okapi", "tapir"))
    log_call(made, "read_file", {}, {"type": "Text", "text": "ok"}, kind="read")
    first, second, _ = calls(store, made.session)
    assert "".join(first.output_parts()) == CUT
    assert "tapir" in second.full_text()


def test_a_file_that_stops_early_is_followed_by_the_logs_text(made, store):
    run_command(made, "first\nokapi\n", total_bytes=10**9)
    text = calls(store, made.session)[0].full_text()
    assert "okapi" in text
    assert text.endswith(CUT)


def test_search_follows_a_background_command(made, store):
    path = run_command(made, "", type="BackgroundTaskStarted", summary="Started")
    assert not store.search("wom")
    for gained, word in ((b"a numbat and a wom", "numbat"), (b"bat\n", "wombat")):
        append(path, gained)
        made.turn("Later")
        assert [hit.prompt_index for hit in store.search(word)] == [0]


@pytest.mark.parametrize("data", ["é語🙂".encode() * 999, b"ab \xff\xfe\n" * 999, b"\x80" * 5000])
def test_blocks_meet_without_breaking_a_character(data, tmp_path):
    (tmp_path / "out").write_bytes(data)
    file = OutputFile(tmp_path / "out", len(data))
    blocks = [file.text(start, start + 1001) for start in range(0, len(data), 1001)]
    assert "".join(blocks) == data.decode(errors="replace")


def test_a_huge_file_is_never_in_memory_at_once(made, store, tmp_path, cli):
    size = 40 * BLOCK_BYTES
    run_command(made, ("x" * 1023 + "\n") * (size // 1024))
    tracemalloc.start()
    try:
        cli("export", made.id, "--output", tmp_path / "out.md")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < size / 2 < size < (tmp_path / "out.md").stat().st_size


def test_the_timeline_says_what_it_leaves_out_of_a_huge_file(made, store, monkeypatch):
    monkeypatch.setattr(pieces, "_MOST_FILE_PIECES", 2)
    run_command(made)
    lines = drawn(store.read(made.session).entries[-1])
    assert (lines[2], lines[-1]) == ("first", "last")
    assert "… 21.0 KB more, which an export includes …" in lines
