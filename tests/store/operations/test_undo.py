import json

from tests.support import append, held_open, patch_json, read_jsonl, tree, write_jsonl


def rewind(cli, recorded, before, *options):
    cli("rewind", recorded.id, "--before", before, "--on-conflict", "overwrite", "--yes", *options)


def line_of(kind, **fields):
    return json.dumps({"params": {"update": {"sessionUpdate": kind, **fields}}}).encode() + b"\n"


def test_several_rewinds_come_back_byte_for_byte(case, cli):
    recorded = case("conflicts")
    states = []
    for before, mode in ((2, "files"), (2, "conversation"), (1, "all"), (0, "all")):
        states.append(tree(recorded.cwd, recorded.directory))
        rewind(cli, recorded, before, "--mode", mode)
    while states:
        now = tree(recorded.cwd, recorded.directory)
        assert cli("undo", recorded.id, "--json").json["applied"] is False
        assert tree(recorded.cwd, recorded.directory) == now
        assert cli("undo", recorded.id, "--yes", "--json").json["applied"] is True
        assert tree(recorded.cwd, recorded.directory) == states.pop()
    assert "no rewind" in cli("undo", recorded.id, "--yes", code=1).err


def test_what_grok_added_by_opening_the_session_stays(case, cli):
    recorded = case("compacted")
    log, chat, summary = (
        recorded.log.read_bytes(),
        recorded.chat.read_bytes(),
        recorded.directory / "summary.json",
    )
    rewind(cli, recorded, 4)
    append(recorded.log, line_of("background_tasks"))
    write_jsonl(recorded.chat, read_jsonl(recorded.chat))
    patch_json(summary, generated_title="Renamed", num_messages=len(read_jsonl(recorded.log)))
    cli("undo", recorded.id, "--yes")
    assert recorded.log.read_bytes() == log + line_of("background_tasks")
    assert recorded.chat.read_bytes() == chat
    kept = json.loads(summary.read_text())
    assert (kept["generated_title"], kept["num_messages"]) == (
        "Renamed",
        len(read_jsonl(recorded.log)),
    )


def test_a_torn_last_line_comes_back_torn(case, cli):
    recorded = case("compacted")
    append(recorded.log, b'{"timestamp": 17')
    log = recorded.log.read_bytes()
    rewind(cli, recorded, 7)
    assert cli("show", recorded.id, "--json").json["prompt_count"] == 7
    cli("undo", recorded.id, "--yes")
    assert recorded.log.read_bytes() == log


def test_once_the_conversation_has_moved_on_the_branch_is_offered(case, cli):
    recorded = case("compacted")
    chat = read_jsonl(recorded.chat)
    rewind(cli, recorded, 1)
    append(
        recorded.log,
        line_of("user_message_chunk", content={"text": "On"}, _meta={"promptIndex": 1}),
    )
    before = tree(recorded.cwd, recorded.directory)
    assert (
        f"grokview fork {recorded.id} --branch 0" in cli("undo", recorded.id, "--yes", code=3).err
    )
    assert tree(recorded.cwd, recorded.directory) == before
    fork = recorded.directory.with_name(
        cli("fork", recorded.id, "--branch", 0, "--json").json["id"]
    )
    assert read_jsonl(fork / "chat_history.jsonl") == chat
    assert len(read_jsonl(fork / "rewind_points.jsonl")) == 8


def test_a_file_that_changed_again_is_never_overwritten(case, cli):
    recorded = case("compacted")
    rewind(cli, recorded, 7)
    (recorded.cwd / "log.txt").write_text("newer")
    refused = cli("undo", recorded.id, "--yes", "--json", code=3).json
    assert (refused["applied"], refused["files"][0]["reason"]) == (False, "modified_externally")
    cli("undo", recorded.id, "--yes", "--keep-changed")
    assert (recorded.cwd / "log.txt").read_text() == "newer"
    assert (recorded.cwd / "notes/7.md").exists()
    assert cli("show", recorded.id, "--json").json["prompt_count"] == 8


def test_a_held_session_allows_only_the_undo_of_files(case, cli):
    recorded = case("compacted")
    rewind(cli, recorded, 7)
    rewind(cli, recorded, 6, "--mode", "files")
    append(recorded.points, b'{"prompt_index": 7}\n')
    with held_open(recorded.directory):
        cli("undo", recorded.id, "--yes")
        assert "running grok" in cli("undo", recorded.id, "--yes", code=3).err
    assert [point["prompt_index"] for point in read_jsonl(recorded.points)] == list(range(8))


def test_a_journal_from_a_newer_grokview_is_left_alone(case, cli, home):
    recorded = case("compacted")
    rewind(cli, recorded, 7)
    (manifest,) = home.rglob("manifest.json")
    assert json.loads(manifest.read_text())["version"] == 2
    patch_json(manifest, version=3)
    assert "newer grokview" in cli("undo", recorded.id, "--yes", code=1).err


def test_files_that_a_partial_undo_brought_back_can_be_rewound_again(case, cli):
    recorded = case("compacted")
    rewind(cli, recorded, 7)
    append(
        recorded.log,
        line_of("user_message_chunk", content={"text": "On"}, _meta={"promptIndex": 7}),
    )
    cli("undo", recorded.id, "--yes", "--keep-changed")
    files = cli("rewind", recorded.id, "--before", 6, "--json").json["files"]
    assert [(f["path"], f["status"]) for f in files] == [
        (p, "clean") for p in ("log.txt", "notes/6.md", "notes/7.md")
    ]
