"""`grokview blame`."""

import subprocess
import sys

from tests.blaming import Team


def test_the_text_is_inert_and_the_json_exact(cli, workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    team = Team(workspace)
    agent = team.agent("A")
    agent.writes("\x1b[2Jone\ntwo\n")
    team.retype("two", "mine")
    assert cli("blame", "a.py", "--json").json == [
        {
            "line": 1,
            "text": "\x1b[2Jone",
            "session_id": agent.id,
            "prompt_index": 0,
            "abandoned": False,
        },
        {"line": 2, "text": "mine", "session_id": None, "prompt_index": None, "abandoned": False},
    ]
    first, second = cli("blame", "a.py").out.splitlines()
    assert first.startswith(f"{agent.id[:13]} #0 ")
    assert first.endswith(" 1│ ␛[2Jone")
    assert second == f"{' ' * first.index('1│')}2│ mine"


def test_a_file_outside_any_project_has_no_writers(cli, home):
    (home / "notes").write_text("mine\n")
    result = cli("blame", "notes")
    assert result.out == "1│ mine\n"
    assert "No session has run in" in result.err
    assert "gone is not there" in cli("blame", "gone", code=1).err


def test_on_a_warm_cache_nothing_heavy_is_imported(workspace):
    team = Team(workspace)
    team.agent("A").writes("one\n")
    team.blame()
    argv = [sys.executable, "-X", "importtime", "-m", "grokview", "blame", workspace / "a.py"]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    assert "#0" in done.stdout
    heavy = ("pydantic", "textual", "rich", "files.history")
    assert [name for name in heavy if name in done.stderr] == []
