"""`grokview diff`: what it prints down a pipe, on a terminal, and as JSON."""

import sys

import pytest

HOSTILE = "\x1b]0;title\x07\r\n"


@pytest.fixture
def session(made):
    (made.cwd / "a").write_text("old\n")
    made.prompt("Edit")
    made.replace("a", "old\n", HOSTILE)
    made.call("run_terminal_command", {"command": "make"})
    made.point(a=("old\n", HOSTILE))
    made.end()
    made.turn("Talk")
    return made.id


def test_a_pipe_gets_the_exact_patch_and_no_warning(cli, session):
    result = cli("diff", session, "--prompts", "0..1")
    assert result.out.endswith(f"--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+{HOSTILE}")
    assert "Commands ran in #0" in result.err


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_inert_text(cli, session, monkeypatch, no_colour):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_colour)
    line = "+␛]0;title␇␍"
    assert cli("diff", session).out.endswith(
        f"{line}\n" if no_colour else f"\x1b[32m{line}\x1b[m\n"
    )


def test_the_counts(cli, session):
    assert cli("diff", session, "--stat").out == "modified  a  +1 -1\n1 file, +1 -1\n"
    (file,) = cli("diff", session, "--json").json["files"]
    expected = {"path": "a", "status": "modified", "added": 1, "removed": 1, "mixed": False}
    assert expected.items() <= file.items()
    nothing = cli("diff", session, "--prompts", "1")
    assert (nothing.out, nothing.err) == ("", "grokview: No changes.\n")


@pytest.mark.parametrize("prompts", ["2", "1..0", "0..", "..1", "-1", "a", "0...1", ""])
def test_a_bad_range_is_a_misuse(cli, session, prompts):
    assert cli("diff", session, f"--prompts={prompts}", code=2).out == ""
