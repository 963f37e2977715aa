"""Going back with todos, scheduled jobs, plan mode and the plan."""

import json
import os
import shutil
import time

import pytest

from grokview.store import Store
from grokview.store.disk.places import Places
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import StalePlanError, StoreError
from grokview.store.operations.interruption import journal_of
from tests.support import Handmade, read_jsonl, tree

TODOS = "grok_build.Todo"
JOBS = "grok_build.Scheduler"


class Stateful(Handmade):
    """A session whose state is both logged and stored, as grok does it."""

    def __init__(self, cwd):
        super().__init__(cwd)
        self.plan = self.directory / "plan.md"
        self.resources = self.directory / "resources_state.json"
        self.mode = self.directory / "plan_mode.json"
        self.turn("Talk")

    def store(self, key, value):
        state = stored_state(self.directory) if self.resources.exists() else {"other": [1]}
        self.resources.write_text(json.dumps({"params": {}, "state": state | {key: value}}))

    def set_todos(self, *texts):
        state = {"todos": {text: {"content": text, "status": "pending"} for text in texts}}
        self.prompt("Note them")
        self.call("todo_write", {}, rawOutput={"type": "Todo", "TodosUpdated": {"state": state}})
        self.end()
        self.store(TODOS, state)

    def add_job(self, made_at):
        self.prompt("Schedule it")
        terms = {"human_schedule": "every 1 hour", "next_fire_at": rfc3339(made_at + 3600)}
        self.update("scheduled_task_created", task_id="j", prompt="Check", **terms)
        self.call("scheduler_create", {}, rawOutput={"type": "SchedulerCreate", "id": "j"})
        self.end()
        self.store(JOBS, {"tasks": [{"id": "j", "prompt": "Check", "intervalSecs": 3600}]})

    def delete_job(self):
        self.prompt("Stop it")
        self.update("scheduled_task_deleted", task_id="j")
        self.end()
        self.store(JOBS, {"tasks": []})

    def switch(self, mode):
        self.update("current_mode_update", currentModeId=mode)
        self.mode.write_text(json.dumps({"state": "Active" if mode == "plan" else "Inactive"}))

    def write_plan(self, text):
        self.prompt("Plan it")
        old = self.plan.read_text() if self.plan.exists() else ""
        diff = {"type": "diff", "path": str(self.plan), "oldText": old, "newText": text}
        result = "It has been updated." if self.plan.exists() else "It has been created."
        self.call("write", {}, output=result, content=[diff])
        self.end()
        self.plan.write_text(text)

    def rewind_in_grok(self, before):
        self.update("rewind_marker", target_prompt_index=before)
        self.prompts = before


def stored_state(directory):
    return json.loads((directory / "resources_state.json").read_text())["state"]


def todos(directory):
    return list(stored_state(directory)[TODOS]["todos"])


def modes(directory):
    """Return the mode that grok acts on, and the one that it shows."""
    updates = [line["params"]["update"] for line in read_jsonl(directory / "updates.jsonl")]
    shown = [update["currentModeId"] for update in updates if "currentModeId" in update]
    return json.loads((directory / "plan_mode.json").read_text())["state"], shown[-1]


@pytest.fixture
def made(workspace):
    return Stateful(workspace)


@pytest.fixture
def busy(made):
    made.set_todos("a")
    made.add_job(time.time())
    made.switch("plan")
    made.write_plan("one\n")
    return made


@pytest.fixture
def rewind(cli, made):
    def run(before, *options):
        report = cli("rewind", made.id, "--before", before, "--yes", "--json", *options).json
        made.prompts = before
        return report

    return run


@pytest.fixture
def fork(cli, made):
    def run(*options):
        return Store().find(cli("fork", made.id, "--json", *options).json["id"]).directory

    return run


def test_all_of_it_goes_back_and_comes_back(busy, rewind, cli):
    before = tree(busy.directory)
    line = (
        "plan mode (to off), the todo list (emptied), scheduled jobs (1 removed), plan.md (deleted)"
    )
    assert f"Also goes back: {line}\n" in cli("rewind", busy.id, "--before", 1).out

    rewind(1)

    assert stored_state(busy.directory) == {"other": [1], TODOS: {"todos": {}}, JOBS: {"tasks": []}}
    assert modes(busy.directory) == ("Inactive", "default")
    assert not busy.plan.exists()
    assert json.loads((busy.directory / "summary.json").read_text())["num_messages"] == len(
        read_jsonl(busy.log)
    )
    cli("undo", busy.id, "--yes")
    assert tree(busy.directory) == before


def test_a_rewind_of_files_leaves_it(busy, rewind):
    before = tree(busy.directory)
    assert rewind(1, "--mode", "files")["state"] == []
    assert tree(busy.directory) == before


@pytest.mark.parametrize("name", ["plan.md", "plan_mode.json", "resources_state.json"])
def test_a_change_after_the_preview_makes_it_stale(busy, name):
    plan = Store().plan_rewind(busy.session, 1)
    (busy.directory / name).write_text("{}")
    with pytest.raises(StalePlanError):
        Store().rewind(plan, {})
    assert (busy.directory / name).read_text() == "{}"


def test_a_failed_write_rolls_all_of_it_back(busy, monkeypatch):
    before = tree(busy.directory)
    plan = Store().plan_rewind(busy.session, 1)
    replace = os.replace

    def fail_on_the_chat(source, target):
        if os.path.basename(target) == busy.chat.name:
            raise OSError(5, "Input/output error")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_on_the_chat)
    with pytest.raises(StoreError):
        Store().rewind(plan, {})
    assert tree(busy.directory) == before


def test_what_groks_own_rewind_left_was_part_of_the_state(made, rewind):
    made.switch("plan")
    made.set_todos("left")
    made.rewind_in_grok(1)
    made.turn("Again")
    made.set_todos("left", "later")
    rewind(2)
    assert todos(made.directory) == ["left"]
    assert modes(made.directory) == ("Active", "plan")


def test_what_our_rewind_took_back_stays_gone(made, rewind, fork):
    made.set_todos("gone")
    rewind(1)
    made.turn("Again")
    made.set_todos("later")
    assert todos(fork("--before", 2)) == []
    assert todos(fork("--branch", 0)) == ["gone"]


def test_a_mode_that_no_prompt_used_ends_when_grok_is_opened_again(made, rewind):
    made.switch("plan")
    made.update("background_tasks")
    made.turn("Work")
    made.switch("plan")
    made.turn("Plan")
    rewind(1)
    assert modes(made.directory) == ("Inactive", "default")


def test_a_cut_fork_shows_a_mode_that_began_on_a_branch(made, fork):
    made.turn("Enter")
    made.switch("plan")
    made.turn("Plan")
    made.rewind_in_grok(1)
    made.turn("Again")
    assert modes(fork("--before", 1)) == ("Active", "plan")


def test_a_job_that_has_expired_is_named_and_stays_gone(made, rewind):
    made.add_job(time.time() - 8 * 86400)
    made.delete_job()
    warnings = rewind(2)["warnings"]
    assert warnings == ['The scheduled job "Check" has run out since, and does not come back.']
    assert stored_state(made.directory)[JOBS] == {"tasks": []}


def test_the_users_later_change_of_the_plan_stays(made, rewind, fork):
    made.write_plan("one\n2\n3\n4\n5\n")
    made.write_plan("two\n2\n3\n4\n5\n")
    made.plan.write_text("two\n2\n3\n4\nmine\n")
    assert (fork("--before", 2) / "plan.md").read_text() == "one\n2\n3\n4\n5\n"
    assert "plan.md keeps" in rewind(2)["warnings"][0]
    assert made.plan.read_text() == "one\n2\n3\n4\nmine\n"


def test_a_plan_that_cannot_be_merged_is_named_and_stays(made, rewind):
    made.write_plan("one\n")
    made.plan.write_text("mine\n")
    assert "plan.md stays" in rewind(1)["warnings"][0]
    assert made.plan.read_text() == "mine\n"


def test_a_plan_that_a_command_wrote_is_named_and_stays(made, rewind):
    made.turn("Run it")
    made.plan.write_text("by a command\n")
    os.utime(made.plan, (made.time, made.time))
    assert "plan.md keeps" in rewind(1)["warnings"][0]
    assert made.plan.read_text() == "by a command\n"


def test_undo_leaves_what_is_newer(busy, rewind, cli):
    rewind(1)
    busy.plan.write_text("mine\n")
    busy.switch("plan")
    busy.switch("default")
    busy.store("newer", True)
    assert "plan.md" in cli("undo", busy.id, "--yes", code=3).err

    cli("undo", busy.id, "--yes", "--keep-changed")

    assert busy.plan.read_text() == "mine\n"
    assert modes(busy.directory) == ("Inactive", "default")
    assert todos(busy.directory) == ["a"]
    assert [job["id"] for job in stored_state(busy.directory)[JOBS]["tasks"]] == ["j"]
    assert stored_state(busy.directory)["newer"]


@pytest.mark.parametrize("name", ["plan_mode.json", "resources_state.json"])
def test_a_damaged_file_is_named_and_stays(busy, rewind, name):
    (busy.directory / name).write_text("[")
    assert f"{name} is damaged" in rewind(1)["warnings"][0]
    assert (busy.directory / name).read_text() == "["


def test_a_linked_plan_is_never_written_through(busy, rewind, tmp_path):
    busy.plan.rename(tmp_path / "elsewhere.md")
    busy.plan.symlink_to(tmp_path / "elsewhere.md")
    assert "plan.md" in rewind(1, "--on-conflict", "overwrite")["warnings"][0]
    assert busy.plan.read_text() == "one\n"


@pytest.mark.parametrize(
    ("folder", "kind", "word"),
    [
        ("goal", "goal_updated", "goal"),
        ("workflows", "workflow_updated", "workflow"),
        ("../../../memory", "memory_flush_completed", "memory"),
    ],
)
def test_what_cannot_go_back_is_named(made, rewind, folder, kind, word):
    (made.directory / folder).mkdir()
    made.turn("Begin")
    made.update(kind)
    made.turn("Talk")
    assert rewind(2)["warnings"] == []
    (warning,) = rewind(1)["warnings"]
    assert word in warning


def test_a_fork_out_of_the_home_directory_names_its_own_plan(home, tmp_path):
    made = Stateful(home)
    made.turn(f"Write {made.plan} about {home}/a.py")
    (tmp_path / "other").mkdir()
    fork = Store().fork(made.session, cwd=tmp_path / "other").session
    chat = (fork.directory / "chat_history.jsonl").read_text()
    assert f"Write {fork.directory}/plan.md about {tmp_path}/other/a.py" in chat


def test_a_forks_repaired_history_names_its_own_plan(made, fork, cli):
    made.turn(f"Write {made.plan}")
    directory = fork()
    (directory / "chat_history.jsonl").unlink()
    cli("doctor", directory.name, "--repair")
    assert f"Write {directory}/plan.md" in (directory / "chat_history.jsonl").read_text()


def test_a_plan_that_is_revived_without_the_journal_is_named(busy, rewind, cli):
    rewind(1)
    shutil.rmtree(journal_of(Places(), Store().find(busy.id)).directory)

    report = cli("fork", busy.id, "--branch", 0, "--json").json

    assert "may lack your own edits" in " ".join(report["warnings"])
    assert (Store().find(report["id"]).directory / "plan.md").read_text() == "one\n"
