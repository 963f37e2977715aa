"""An export's limits, and its secrets, through the command line and the library."""

import re

import pytest

from grokview.export import export
from grokview.store import UsageError
from tests.support import patch_json

KEY = "xai-" + "a1B2" * 20
PASSWORD = "c0rrect_<horse>*"


@pytest.fixture
def made(made):
    (made.cwd / ".env").write_text("MODE=test\nDB_PASSWORD=tiger\n")
    made.prompt("Read the settings")
    listing = f"\x1b[1mMAIL_PASSWORD\x1b[m={PASSWORD}\nXAI={KEY}\n"
    made.call("run_terminal_command", {"command": f"cat {made.cwd}/.env"}, listing)
    made.call("mail__send", {"login": {"password": "letmein1"}})
    made.replace(".env", "tiger", "zebra")
    made.end()
    made.turn("Log in", reply=f"```python\nlogin('{PASSWORD}')\n```")
    made.turn("Thanks")
    patch_json(made.directory / "summary.json", session_summary=f"Use {KEY}")
    return made


@pytest.mark.parametrize("file_format", ["md", "html"])
@pytest.mark.parametrize("limits", [[], ["--prompts", "1"], ["--brief"]])
def test_no_secret_reaches_a_redacted_export(made, cli, home, file_format, limits):
    result = cli("export", made.id, "--format", file_format, "--redact", *limits)
    text = re.sub(r"</?(span|ins|del)[^>]*>", "", result.out)
    secrets = ["a1B2", "c0rrect", "horse", "letmein1", "tiger", "zebra", str(home)]
    assert [secret for secret in secrets if secret in text + result.err] == []
    assert "login(" in text
    assert "xAI key" in result.err
    assert ("DB_PASSWORD=[REDACTED" in text) == (not limits)


def test_without_redaction_a_file_comes_with_a_warning(made, cli, home):
    assert "Nothing was masked" in cli("export", made.id, "-o", home / "a.md").err
    assert KEY in (home / "a.md").read_text()


def test_a_range_and_a_brief_export(made, store):
    def labels(**limits):
        return re.findall(r"(?m)^(?:## |\*\*)(\S+)", export(store, made.session, **limits))

    assert labels(prompts=(1, 2)) == ["#1", "grok**", "#2", "grok**"]
    assert labels(prompts=(0, 0)) == ["#0", "✓", "✓", "✓"]
    assert labels(prompts=(0, 1), brief=True) == ["#0", "#1", "grok**"]
    with pytest.raises(UsageError, match="Its prompts are 0 to 2"):
        labels(prompts=(2, 3))
