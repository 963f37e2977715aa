"""The edits of Claude Code and Codex, in diffs, patches and blame."""

import random
import shutil
import subprocess

import pytest

from grokview.store import Store
from grokview.store.model.patch import omissions, patch_lines
from tests.blaming import Team
from tests.foreign_agents import ClaudeAgent, CodexAgent

LINES = "".join(f"value_{number} = {number}\n" for number in range(1, 21))
CART = "def total(items):\n    return sum(i.price for i in items)  # marker-cart-read\n"


@pytest.fixture
def team(workspace):
    (workspace / "a.py").write_text(LINES)
    return Team(workspace)


def summary(changes):
    return {file.path: (file.status, file.added, file.removed) for file in changes.files}


def patched(changes, files, folder):
    """Return some files after git has applied the patch to them."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    patch = b"".join(line.data for line in patch_lines(changes))
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=folder, check=True)
    return {path.name: path.read_bytes().decode() for path in folder.iterdir()}


_EVERYDAY = {"NOTES.md": ("added", 2, 0), "cart.py": ("modified", 1, 1)}
_RATE = {"tax.py": ("modified", 1, 1)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("claude-everyday", _EVERYDAY),
        ("claude-old", _EVERYDAY),
        ("codex-everyday", _EVERYDAY | {"old.txt": ("deleted", 0, 1)}),
        ("codex-direct", _EVERYDAY | {"old.txt": ("deleted", 0, 1)}),
        ("codex-old", _EVERYDAY | {"old.txt": ("deleted", 0, 0)}),
    ],
)
def test_a_recordings_edits_show_without_its_files_and_a_failed_one_does_not(
    foreign, name, expected
):
    changes = Store().diff(foreign(name).session, 0)
    assert summary(changes) == expected
    assert "Commands ran in #0" in changes.warnings[0]


@pytest.mark.parametrize("name", ["claude-subagent", "codex-subagent"])
def test_a_subagents_edit_counts_under_the_prompt_that_started_it(foreign, name):
    case = foreign(name)
    (case.cwd / "tax.py").write_text("RATE = 0.09  # marker-tax-read\n")
    (line,) = Store().blame(case.cwd / "tax.py")
    assert line.session_id == case.id
    changes = Store().diff(case.session, line.prompt_index)
    assert summary(changes) == _RATE
    (step,) = changes.files[0].steps
    assert Store().relative(case.session, step.subagent_id).is_subagent


def test_an_abandoned_edit_counts_only_if_the_rewind_left_it_in_the_file(foreign):
    restored = Store().diff(foreign("claude-rewound").session)
    assert summary(restored) == _RATE
    assert b"0.12" in restored.files[0].after.data
    assert not restored.by_others
    assert not restored.warnings

    case = foreign("codex-rewound")
    assert b"0.09" in Store().diff(case.session, 0).files[0].after.data
    left = Store().diff(case.session)
    assert b"0.50" in left.files[0].after.data
    assert "edits of abandoned turns" in left.warnings[-1]
    (case.cwd / "tax.py").write_bytes(left.files[0].after.data)
    (line,) = Store().blame(case.cwd / "tax.py")
    assert (line.session_id, line.abandoned) == (case.id, True)


def test_an_old_patch_has_no_line_numbers_so_it_needs_the_file(foreign, tmp_path):
    case = foreign("codex-old")
    changes = Store().diff(case.session, paths=["cart.py"])
    assert not changes.files[0].is_known
    assert "i.qty" in changes.files[0].excerpts[0].new
    assert "cart.py" in omissions(changes)[0]

    edited = "def total(items):\n    return sum(i.price * i.qty for i in items)\n"
    (case.cwd / "cart.py").write_text(edited)
    changes = Store().diff(case.session, paths=["cart.py"])
    assert patched(changes, {"cart.py": CART}, tmp_path / "copy") == {"cart.py": edited}
    assert [line.prompt_index for line in Store().blame(case.cwd / "cart.py")] == [None, 0]


@pytest.mark.parametrize("now", [None, "all = 'rewritten'\n"])
def test_hunks_of_a_file_that_has_gone_or_changed_are_shown_and_apply(team, tmp_path, now):
    codex = CodexAgent(team, "X")
    codex.prompt()
    codex.update("a.py", LINES.replace("= 3\n", "= 33\nmore = 1\n").replace("value_15 = 15\n", ""))
    codex.edit("a.py", "= 33", "= 333")
    codex.prompt()
    codex.update("a.py", codex.text("a.py").replace("= 20\n", "= 0"), move_to="b.py")
    codex.change("b.py", status="declined", type="delete", content="x\n")
    last = codex.text("b.py")
    (team.workspace / "b.py").unlink()
    if now:
        (team.workspace / "b.py").write_text(now)

    changes = Store().diff(codex.session)
    assert summary(changes) == {"b.py": ("renamed", 4, 4)}
    assert not changes.files[0].is_known
    assert "Only the edits of these are recorded" in changes.warnings[0]
    assert patched(changes, {"a.py": LINES}, tmp_path / "copy") == {"b.py": last}


def test_a_moved_file_is_a_rename_and_its_lines_keep_their_writers(team):
    codex = CodexAgent(team, "X")
    codex.prompt()
    codex.write("m.py", "first = 1\nsecond = 2\nthird = 3\nfourth = 4\n")
    codex.prompt()
    codex.update("m.py", codex.text("m.py").replace("= 3", "= 30"), move_to="lib/n.py")
    (file,) = Store().diff(codex.session, 1).files
    assert (file.old_path, file.path, file.is_known, file.added) == ("m.py", "lib/n.py", True, 1)
    assert team.blame("lib/n.py") == ["X0", "X0", "X1", "X0"]


def test_a_file_that_is_added_over_another_is_not_called_new(team):
    codex = CodexAgent(team, "X")
    codex.prompt()
    codex.write("b.py", "kept = 1\nold = 2\n")
    codex.prompt()
    codex.write("b.py", "kept = 1\nnew = 2\n")
    (file,) = Store().diff(codex.session, 1).files
    assert (file.status, file.added, file.removed, file.mixed) == ("modified", 1, 1, True)
    assert team.blame("b.py") == ["X0", "X1"]


@pytest.mark.parametrize("source", ["read", "backup", "nothing"])
@pytest.mark.parametrize("text", [LINES.replace("value", "\tvalue"), LINES.replace("\n", "\r\n")])
def test_an_edit_without_the_original_file_keeps_tabs_and_line_ends(team, source, text):
    (team.workspace / "a.py").write_bytes(text.encode())
    claude = ClaudeAgent(team, "C")
    claude.prompt(backups=["a.py"] if source == "backup" else [])
    if source == "read":
        claude.read("a.py")
    claude.edit("a.py", "_7 = 7\n", "_7 = 70\n", originalFile=None)
    (file,) = Store().diff(claude.session).files
    assert (file.before.data.decode(), file.after.data.decode()) == (text, claude.text("a.py"))


def test_each_editing_tool_of_claude_code_is_read(team):
    claude = ClaudeAgent(team, "C")
    claude.prompt()
    claude.write("a.py", LINES.replace("= 2\n", "= 22\n"), originalFile=None)
    edits = [{"old_string": "a", "new_string": "b", "replace_all": True}]
    edits.append({"old_string": "b\nb", "new_string": "c\nb"})
    claude.call(
        "MultiEdit", {"file_path": "m.txt", "edits": edits}, {"originalFileContents": "a\na\n"}
    )
    notebook = {"original_file": "{\n1\n}", "updated_file": "{\n2\n}"}
    claude.call("NotebookEdit", {"notebook_path": "new.ipynb"}, notebook)
    claude.call("NotebookEdit", {"notebook_path": "old.ipynb", "new_source": "print(2)"}, {})
    claude.call("NotebookEdit", {"notebook_path": "bad.ipynb"}, {"error": "No such cell"})
    claude.call("Write", {"file_path": "bare.txt", "content": "x\n"}, said="File created at …")
    claude.call("Write", {"file_path": "refused.txt", "content": "x\n"}, is_error=True)
    claude.write(str(claude.file.parents[2] / "plans/its-own.md"), "A plan\n")
    claude.ask("Write", {"file_path": "interrupted.txt", "content": "x\n"})
    changes = Store().diff(claude.session)
    assert summary(changes) == {
        "a.py": ("modified", 1, 1),
        "bare.txt": ("added", 1, 0),
        "m.txt": ("modified", 2, 2),
        "new.ipynb": ("modified", 1, 1),
        "old.ipynb": ("modified", 1, 0),
    }
    assert changes.files[2].after.data == b"c\nb\n"
    assert changes.files[4].excerpts[0].new == "print(2)"


def test_an_edit_that_the_user_amended_is_not_all_the_agents(team):
    claude = ClaudeAgent(team, "C")
    claude.prompt()
    claude.edit("a.py", "value_1 = 1", "mine = 1", userModified=True)
    assert Store().diff(claude.session).files[0].mixed
    assert team.blame()[0] == "-"


def test_blame_credits_each_tool_and_counts_a_forks_copied_turns_once(team):
    claude = ClaudeAgent(team, "C")
    claude.prompt()
    claude.edit("a.py", "value_1 = 1", "by_claude = 1")
    codex = CodexAgent(team, "X")
    codex.prompt()
    codex.edit("a.py", "value_2 = 2", "by_codex = 2")
    team.agent("G").edits("value_4 = 4", "by_grok = 4")
    team.retype("value_5 = 5", "by_me = 5")
    fork = claude.fork("F")
    fork.prompt()
    fork.edit("a.py", "value_6 = 6", "by_fork = 6")
    assert team.blame()[:7] == ["C0", "X0", "-", "G0", "-", "F1", "-"]
    assert summary(Store().diff(claude.session, against=fork.session))["a.py"][0] == "modified"
    claude.prompt()
    claude.edit("a.py", "value_7 = 7", "later = 7")
    assert team.blame()[6] == "C1"


def test_a_copy_that_names_no_parent_counts_once_too(team):
    claude = ClaudeAgent(team, "C")
    claude.prompt()
    claude.edit("a.py", "value_1 = 1", "by_claude = 1")
    copy = ClaudeAgent(team, "F")
    copy.file.write_text(claude.file.read_text().replace(claude.id, copy.id))
    assert team.blame()[0] == team.names[min(claude.id, copy.id)] + "0"


def test_to_a_rewind_of_grok_their_edits_are_somebody_elses(team, cli):
    grok = team.agent("G")
    grok.edits("value_1 = 1", "by_grok = 1")
    claude = ClaudeAgent(team, "C")
    claude.prompt()
    claude.edit("a.py", "value_15 = 15", "by_claude = 15")
    (file,) = Store().plan_rewind(grok.session, 0).files
    assert file.reason
    assert file.outcomes["merge"].decode() == LINES.replace("value_15", "by_claude")
    assert "read-only" in cli("revert", claude.id, "--prompts", 0, "--yes", code=2).err


def test_a_damaged_record_costs_only_its_edit_and_is_told_of(team):
    claude = ClaudeAgent(team, "C")
    claude.prompt()
    claude.write("lost.txt", "x\n")
    claude.file.write_text(claude.file.read_text()[:-20] + "\n")
    claude.write("kept.txt", "x\n")
    for odd in ([], 7, {"originalFile": 7, "structuredPatch": [{"lines": ["\\", 7]}, 7]}):
        claude.call("Edit", {"file_path": "\0", "new_string": "\ud800"}, odd)
    changes = Store().diff(claude.session)
    assert "kept.txt" in summary(changes)
    assert "lost.txt" not in summary(changes)
    assert "an edit may be missing" in changes.warnings[-1]


def play(team, seed):
    """Have both tools and the user take turns. Return each line's writer, and each turn."""
    chance = random.Random(seed)
    agents = {"C": ClaudeAgent(team, "C"), "X": CodexAgent(team, "X"), "Y": CodexAgent(team, "Y")}
    writers = {}
    turns = []
    for step in range(9):
        name = chance.choice("CXXY-")
        agent = agents.get(name)
        index = sum(1 for turn in turns if turn[0] is agent)
        before = (team.workspace / "a.py").read_text()
        if agent:
            agent.prompt()
        for part in range(chance.randint(1, 3)):
            lines = (team.workspace / "a.py").read_text().splitlines(keepends=True)
            place = chance.randrange(len(lines))
            new = [f"new_{step}_{part}_{n} = 0\n" for n in range(chance.randint(0, 3))]
            writers |= dict.fromkeys(new, f"{name}{index}" if agent else "-")
            if chance.random() < 0.5 and new:
                new.append(lines[place])
            if agent:
                agent.edit("a.py", lines[place], "".join(new))
            else:
                team.retype(lines[place], "".join(new))
        if agent:
            turns.append((agent, index, before, agent.text("a.py")))
    lines = (team.workspace / "a.py").read_text().splitlines(keepends=True)
    return [writers.get(line, "-") for line in lines], turns


@pytest.mark.parametrize("seed", [1, 2])
def test_blame_and_patches_are_true_when_they_take_turns_at_random(team, seed, tmp_path):
    writers, turns = play(team, seed)
    assert team.blame() == writers
    for agent, index, before, after in turns:
        changes = Store().diff(agent.session, index)
        assert patched(changes, {"a.py": before}, tmp_path / "copy") == {"a.py": after}
