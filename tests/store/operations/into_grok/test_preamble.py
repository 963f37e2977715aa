import re

import pytest

from grokview.store.sources.codex.messages import rules_in


@pytest.fixture
def rules_of(store, monkeypatch):
    """Return the marks of the rules in a fork, and what it says about them."""
    monkeypatch.delenv("GROK_FOLDER_TRUST", raising=False)

    def forked(case, **options):
        made = store.fork(case.session, before=0, **options)
        text = (made.session.directory / "chat_history.jsonl").read_text()
        return re.findall(r"([A-Z]+)-RULE", text), [one for one in made.warnings if "rules" in one]

    return forked


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_a_recorded_file_stands_in_only_while_it_is_gone(foreign, rules_of, home):
    case = foreign("claude-forked")
    write(case.cwd / "AGENTS.md", "OTHER-RULE")
    write(home / ".claude" / "CLAUDE.md", "USER-RULE")
    write(home / "secret", "SECRET-RULE")
    (case.cwd / "AGENT.md").symlink_to(home / "secret")
    assert rules_of(case) == (["PROJECT", "USER", "OTHER"], [])
    write(case.cwd / "CLAUDE.md", "NEWER-RULE")
    write(case.cwd / "CLAUDE.local.md", "LOCAL-RULE")
    write(home / ".grok" / "config.toml", "[compat.claude]\nagents = false\n")
    assert rules_of(case) == (["NEWER", "LOCAL", "OTHER"], [])


def test_another_folders_rules_need_groks_trust(foreign, rules_of, home, workspace):
    case = foreign("codex-forked")
    write(workspace / "AGENTS.md", "NEWER-RULE")
    rules, [warning] = rules_of(case, cwd=workspace)
    assert rules == ["PROJECT"]
    assert "grok does not trust" in warning
    decided = f'[folders]\n"{workspace}".trusted = true\n"{case.cwd}".trusted = false\n'
    write(home / ".grok" / "trusted_folders.toml", decided)
    assert rules_of(case, cwd=workspace) == (["NEWER"], [])
    write(case.cwd / "AGENTS.md", "NEWER-RULE")
    assert rules_of(case)[0] == []
    write(home / ".grok" / "config.toml", "[folder_trust]\nenabled = false\n")
    assert rules_of(case) == (["NEWER"], [])


def test_codexs_list_of_skills_is_no_rule():
    recorded = (
        "# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>\nUse tabs.\n\n"
        "## Skills\nA skill is a set of steps.\n</INSTRUCTIONS>"
    )
    assert rules_in(recorded) == "Use tabs."
