import os
import subprocess
import sys

import pytest

from grokview import __version__
from grokview.cli.parser import COMMANDS

HEAVY_PACKAGES = {"pydantic", "textual", "rich", "msgspec"}


def run(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], text=True, **({"capture_output": True} | options)
    )


def modules_loaded_by(arguments):
    report = "atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    code = f"import atexit, sys; {report}; from grokview.cli import main; sys.exit(main())"
    done = run("-c", code, *arguments)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.splitlines()[-1].split())


def test_version_help_and_completion(cli):
    assert cli("--version").out == f"grokview {__version__}\n"
    assert "examples:" in cli("--help").out
    assert "grokview rewind 01a2abe3" in cli("rewind", "--help").out
    for shell in ("bash", "zsh", "fish"):
        assert "on-conflict" in cli("completion", shell).out


def test_list(case, cli, monkeypatch):
    everyday = case("everyday")
    forked = case("forked")
    assert "--all" in cli("list").err
    assert len(cli("list", "--all", "--json").json) == 4
    monkeypatch.chdir(everyday.cwd)
    rows = cli("list", "--subagents", "--json").json
    assert [row["parent_id"] for row in rows] == [None, everyday.id]
    assert rows[0] == {
        "id": everyday.id,
        "title": "Fix negative cart totals",
        "cwd": str(everyday.cwd),
        "updated_at": "2026-12-25T06:29:06.687968Z",
        "source": "grok",
        "parent_id": None,
        "headless": False,
        "empty": False,
        "pinned": False,
        "status": None,
        "activity": None,
    }
    monkeypatch.chdir(forked.cwd)
    assert [row["parent_id"] for row in cli("list", "--json").json][1:] == [forked.id, None]


def test_the_home_can_be_given_three_ways(case, cli, home, monkeypatch):
    recorded = case("crashed")
    moved = (home / ".grok").rename(home / "elsewhere")
    assert "No session" in cli("show", recorded.id, code=1).err
    cli("--home", moved, "show", recorded.id)
    cli("show", recorded.id, "--home", moved)
    monkeypatch.setenv("GROK_HOME", str(moved))
    cli("show", recorded.id)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rewind", "ID"], "--before"),
        (["rewind", "ID", "--before", "-1"], "whole number"),
        (["rewind", "ID", "--before", "2"], "Choose from 0 to 1"),
        (["show", " "], "blank"),
        (["open", "ID"], "needs a terminal"),
        (["--demo", "list"], "without a command"),
        (["resume", "ID", "--json"], "--print"),
    ],
)
def test_misuse(arguments, cause, case, cli):
    recorded = case("crashed")
    assert cause in cli(*(recorded.id if word == "ID" else word for word in arguments), code=2).err


def test_a_closed_pipe_is_quiet(case):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = "-m", "grokview", "show", case("pruned").id
    done = run(*arguments, capture_output=False, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


def test_ctrl_c_is_quiet(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("grokview.cli.list.run", interrupt)
    assert cli("list", code=130).err == ""


@pytest.mark.parametrize("arguments", [["list", "--all"], ["search", "step"]])
def test_the_quick_commands_load_no_heavy_package(arguments, case, cli):
    case("pruned")
    cli(*arguments)
    assert not HEAVY_PACKAGES & modules_loaded_by(arguments)


@pytest.mark.parametrize(
    ("arguments", "commands"),
    [
        (["list"], ["list"]),
        (["search", "rewind"], ["search"]),
        (["--home", "show", "search", "rewind"], ["search"]),
        (["--help"], []),
    ],
)
def test_only_the_command_that_runs_is_imported(arguments, commands):
    loaded = modules_loaded_by(arguments)
    assert [name for name in COMMANDS if f"grokview.cli.{name}" in loaded] == commands


def test_completion_imports_every_command_but_nothing_heavy():
    loaded = modules_loaded_by(["completion", "bash"])
    assert {f"grokview.cli.{name}" for name in COMMANDS} <= loaded
    assert not {*HEAVY_PACKAGES, "grokview.store.operations", "grokview.store.search"} & loaded


def test_nothing_unix_only_is_needed_at_start():
    absent = (
        "import sys; sys.modules.update(dict.fromkeys(['fcntl', 'termios', 'pwd', 'resource']))"
    )
    done = run("-c", f"{absent}; from grokview.cli import main; main(['list', '--json'])")
    assert (done.stdout, done.stderr) == ("[]\n", "")
