"""A fork's worktree has the files of its moment, or a warning says what it lacks."""

from pathlib import Path

from tests.interop.world import LINES, OK, edit_line_2, edit_line_5, wait_for_next_second

AFTER_FIRST_TURN = LINES.replace("line 2\n", "two\n")


def record(world, after_first_turn=lambda: None):
    """Record three turns. The first and the last edit a.py."""
    wait_for_next_second()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [edit_line_2()], OK)
        after_first_turn()
        wait_for_next_second()
        agent.prompt(session, "Talk", OK)
        agent.prompt(session, "Edit again", [edit_line_5()], OK)
    wait_for_next_second()
    return session


def fork_first_turn(world, session):
    """Return the fork's worktree and its warnings."""
    fork = world.fork(session, 1, "--worktree")
    return Path(fork["cwd"]), "\n".join(fork["warnings"])


def test_a_file_that_the_user_edited_around_that_time_is_named(world):
    """The edit lies between two snapshots. No record says on which side of the fork it fell."""
    world.commit_project()
    session = record(world, lambda: world.replace("a.py", "line 19", "USER"))
    worktree, warnings = fork_first_turn(world, session)
    assert (worktree / "a.py").read_text() == AFTER_FIRST_TURN
    assert "nothing recorded them then: a.py." in warnings


def test_signed_commits_with_their_signatures_shown(world, home):
    world.commit_project()
    world.run("ssh-keygen -q -t ed25519 -N '' -f ~/key")
    public_key = (home / "key.pub").read_text()
    (home / "signers").write_text(f"dev@example.invalid {public_key}")
    world.run("git config gpg.format ssh")
    world.run("git config user.signingkey ~/key")
    world.run("git config gpg.ssh.allowedSignersFile ~/signers")
    world.run("git config log.showSignature true")
    world.run("git commit -qS --amend --no-edit")
    worktree, warnings = fork_first_turn(world, record(world))
    assert (worktree / "a.py").read_text() == AFTER_FIRST_TURN
    assert "reflog" not in warnings


def test_a_submodule_is_left_empty_and_named(world):
    world.commit_project()
    world.run("git clone -q . ~/lib")
    world.run("git -c protocol.file.allow=always submodule add -q ~/lib lib")
    world.run("git commit -qm lib")
    worktree, warnings = fork_first_turn(world, record(world))
    assert (worktree / "a.py").read_text() == AFTER_FIRST_TURN
    assert list((worktree / "lib").iterdir()) == []
    assert "fills a submodule): lib." in warnings


def test_a_later_commit_is_left_out_though_the_reflog_has_expired(world):
    world.commit_project()
    session = record(world)
    world.run("echo x > future.txt && git add -A && git commit -qm later")
    world.run("git reflog expire --expire=now --all")
    worktree, warnings = fork_first_turn(world, session)
    assert (worktree / "a.py").read_text() == AFTER_FIRST_TURN
    assert not (worktree / "future.txt").exists()
    assert "reflog does not go back" in warnings
