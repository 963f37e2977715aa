"""The files that "also changed since", and taking one back by name."""

import os

import pytest

from grokview.store import StalePlanError, StoreError, UsageError
from tests.support import edit, git, shell, tick, tree


@pytest.fixture
def ran(store, workspace):
    """Returns a function that records one turn with one command."""

    async def run(command):
        async with store.record(workspace) as recording:
            recording.prompt("Work")
            shell(recording, command)
            recording.end_turn()
        return recording.session

    return run


FILES = {"a": "a\n", "b": "b\n", "src/c": "c\n", ".gitignore": "*.log\n"}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sed -i s/a/x/ a; rm b", {"a": True, "b": True}),
        ("echo new > fresh; echo x > debug.log", {"fresh": False}),
        ("touch a; sed -i s/none/x/ b", {}),
        ("chmod +x a", {"a": True}),
        ("rm a; ln -s b a", {"a": True}),
        ("mv src lib", {"src/c": True, "lib/c": False}),
        ("mv src lib; touch lib/d", {"src/c": True, "lib/c": False, "lib/d": False}),
        ("rm a; mkdir a; touch a/in", {"a": False, "a/in": False}),
        ("echo x > a; git -c user.name=n -c user.email=e commit -qam x", {"a": True}),
    ],
)
async def test_what_a_command_changed_is_listed(command, expected, project, ran, store):
    project(FILES)
    plan = store.plan_rewind(await ran(command), 0)
    assert {other.path: other.restorable for other in plan.others} == expected


async def test_work_from_before_the_prompt_is_not_listed(project, ran, store, workspace):
    project(FILES)
    (workspace / "a").write_text("mine")
    (workspace / "untracked").write_text("mine")
    tick()
    assert store.plan_rewind(await ran("true"), 0).others == ()


async def test_without_a_command_there_is_no_such_list(project, store, workspace):
    project(FILES)
    async with store.record(workspace) as recording:
        recording.prompt("Talk")
    (workspace / "a").unlink()
    assert store.plan_rewind(recording.session, 0).others == ()


async def test_outside_git_the_tree_is_walked(ran, store, workspace):
    (workspace / ".gitignore").write_text("*.log\n")
    tick()
    session = await ran("echo x > made; echo x > a.log; mkdir node_modules; touch node_modules/m")
    assert [other.path for other in store.plan_rewind(session, 0).others] == ["made"]


async def test_a_file_of_an_inner_repository(project, ran, store, workspace):
    (workspace / "inner").mkdir()
    (workspace / "inner/f").write_text("f")
    for command in (["init"], ["add", "."], ["commit", "-m", "Inner"]):
        git(workspace / "inner", *command)
    project(FILES)
    plan = store.plan_rewind(await ran("rm inner/f"), 0)
    store.rewind(plan, also=["inner/f"])
    assert (workspace / "inner/f").read_text() == "f"


async def test_they_are_written_only_by_name_and_undo_brings_them_back(
    project, ran, cli, workspace
):
    (workspace / "run").touch(0o755)
    (workspace / "link").symlink_to("a")
    project(FILES)
    before = tree(workspace / "src"), (workspace / ".git/index").read_bytes()
    session = await ran("rm -r src run link; echo x > link; chmod +x a; rm b; ln -s a b")
    after = tree(workspace)
    rewind = ["rewind", session.id, "--before", 0, "--mode", "files", "--yes", "--json"]
    result = cli(*rewind, "--on-conflict", "overwrite").json
    assert tree(workspace) == after
    assert all(other["source"].startswith("git's commit") for other in result["others"])
    assert "left alone: 5 files" in result["warnings"][-1]

    names = ["src/c", "run", "link", "./a", workspace / "b"]
    cli(*rewind, *(word for name in names for word in ("--also", name)))
    assert (tree(workspace / "src"), (workspace / ".git/index").read_bytes()) == before
    assert os.readlink(workspace / "link") == "a"
    assert [os.access(workspace / name, os.X_OK) for name in ("run", "a")] == [True, False]
    assert not (workspace / "b").is_symlink()
    cli("undo", session.id, "--yes")
    assert tree(workspace) == after


async def test_a_name_that_cannot_be_taken(project, ran, cli, store):
    project(FILES)
    session = await ran("echo x > fresh")
    for name, why in (("fresh", "Neither a snapshot nor git"), ("a", "Also changed since")):
        assert why in cli("rewind", session.id, "--before", 0, "--also", name, code=2).err
        with pytest.raises(UsageError, match=name):
            store.rewind(store.plan_rewind(session, 0), also=[name])


async def test_one_that_changes_after_the_preview_is_not_written(project, ran, store, workspace):
    project(FILES)
    plan = store.plan_rewind(await ran("echo x > a"), 0)
    (workspace / "a").write_text("newer")
    with pytest.raises(StalePlanError, match="a has changed"):
        store.rewind(plan, also=["a"])
    assert (workspace / "a").read_text() == "newer"


async def test_the_preview_gives_each_a_line_and_a_hint(project, ran, cli):
    project(FILES)
    out = cli("rewind", (await ran("rm b")).id, "--before", 0).out
    assert "? keep      b  (vanished; probably `rm b`; --also takes it from git's commit" in out
    assert "\n  $ rm b\n" in out


async def test_a_commands_change_ahead_of_groks_first_edit(project, store, workspace, cli):
    project(FILES)
    async with store.record(workspace) as recording:
        recording.prompt("Rename")
        shell(recording, "echo by command >> a")
        edit(recording, "a", "by grok")
        edit(recording, "b", "by grok")
    (warning,) = store.plan_rewind(recording.session, 0).warnings
    assert warning.endswith("as far as that edit: a.")

    rewind = ["rewind", recording.session.id, "--before", 0, "--yes", "--on-conflict", "overwrite"]
    cli(*rewind)
    assert (workspace / "a").read_text() == "a\nby command\n"
    cli("undo", recording.session.id, "--yes")
    cli(*rewind, "--also", "a")
    assert (workspace / "a").read_text() == "a\n"


async def test_a_commands_change_is_listed_when_groks_edits_cancel_out(project, store, workspace):
    project(FILES)
    async with store.record(workspace) as recording:
        recording.prompt("Rename")
        shell(recording, "echo by command > a")
        edit(recording, "a", "with a line for debugging")
        edit(recording, "a", "by command\n")
    plan = store.plan_rewind(recording.session, 0)
    assert (plan.files, [other.path for other in plan.others]) == ((), ["a"])


async def test_a_file_that_was_removed_and_written_anew_is_not_clean(project, store, workspace):
    project(FILES)
    async with store.record(workspace) as recording:
        recording.prompt("Start over")
        shell(recording, "rm a")
        edit(recording, "a", "anew")
    assert [file.status for file in store.plan_rewind(recording.session, 0).files] == ["conflict"]


async def test_work_that_a_command_stashed_is_listed(project, ran, store, workspace):
    project(FILES)
    for name in ("a", "untracked"):
        (workspace / name).write_text("mine")
    tick()
    plan = store.plan_rewind(await ran("git -c user.name=n -c user.email=e stash -u"), 0)
    assert {other.source for other in plan.others} == {"git's stash"}
    store.rewind(plan, also=[other.path for other in plan.others])
    assert [(workspace / name).read_text() for name in ("a", "untracked")] == ["mine", "mine"]


async def test_a_git_filter_that_fails_does_not_stop_the_preview(project, ran, store, workspace):
    project(FILES | {".gitattributes": "a filter=broken\n"})
    session = await ran("echo x >> a")
    for name, value in {"clean": "false", "smudge": "false", "required": "true"}.items():
        git(workspace, "config", f"filter.broken.{name}", value)
    plan = store.plan_rewind(session, 0)
    assert [other.path for other in plan.others] == ["a"]
    with pytest.raises(StoreError, match="Cannot read a from git"):
        store.rewind(plan, also=["a"])
    assert (workspace / "a").read_text() == "a\nx\n"


async def test_a_name_that_is_not_utf_8(project, ran, store, workspace):
    name = os.fsdecode(b"caf\xe9")
    project({name: "text"})
    session = await ran("rm caf*")
    store.rewind(store.plan_rewind(session, 0), also=[name])
    assert (workspace / name).read_text() == "text"
    store.undo(store.plan_undo(session))
    assert not (workspace / name).exists()


async def test_a_name_that_can_be_read_in_two_ways(project, ran, cli, workspace, monkeypatch):
    project({"notes": "top", "docs/notes": "inner"})
    session = await ran("echo x > notes; echo x > docs/notes")
    monkeypatch.chdir(workspace / "docs")
    refused = cli("rewind", session.id, "--before", 0, "--also", "notes", "--yes", code=2)
    assert "docs/notes" in refused.err
