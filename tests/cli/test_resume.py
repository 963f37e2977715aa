"""`grokview resume --prompt`."""


def test_a_prompt_goes_last_and_cannot_pass_for_a_flag(cli, made):
    printed = cli("resume", made.id, "--worktree", "--prompt=-x y", "--print", "--json").json
    assert printed["argv"] == ["grok", "--resume", made.id, "--worktree", "--", "-x y"]
    assert "is empty" in cli("resume", made.id, "--prompt", " ", "--print", code=2).err
    assert "too long" in cli("resume", made.id, "--prompt", "é" * 70_000, "--print", code=2).err
