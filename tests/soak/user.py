"""The scripted user, who edits files and runs git."""

import stat
import time

from tests.soak.truth import Author, Change
from tests.soak.world import World

REVERT_CHANCE = 0.25  # in a hard trial
EDITS = {"insert a line": 50, "replace a line": 35, "delete a line": 12, "delete the file": 3}
GIT_COMMANDS = {
    "git add -A; git commit -qm wip": 2,
    "git stash -q": 1,
    "git stash -q; git stash pop -q": 1,
    "git checkout -q -- .": 1,
}
HOOKED_EDITS = {**EDITS, "change the mode": 6, "add a file": 10}
_SECONDS_AFTER_EDIT = 0.01  # so that what follows has a later time
_SECONDS_AROUND_GIT = 1.05  # the reflog's times are whole seconds


def edit(world: World, when: str) -> None:
    """Change one file, if there is any."""
    if not world.text_files():
        return
    revertible = _last_revertible_edit(world)
    if world.profile.is_hard and revertible and world.dice.chance(REVERT_CHANCE):
        what = "revert grok's edit"
        (world.project.root / revertible.path).write_bytes(revertible.before)
    else:
        what = world.dice.weighted(HOOKED_EDITS if world.profile.is_hooked else EDITS)
        _change_file(world, world.any_file(), what)
    time.sleep(_SECONDS_AFTER_EDIT)
    world.truth.observe(Author.USER, f"{when}: {what}")


def run_git(world: World) -> None:
    command = world.dice.weighted(GIT_COMMANDS)
    world.report.tell(command)
    time.sleep(_SECONDS_AROUND_GIT)
    world.project.shell(command)
    world.truth.observe(Author.USER, command)
    time.sleep(_SECONDS_AROUND_GIT)


def _last_revertible_edit(world: World) -> Change | None:
    """Return grok's last edit that found some content, and whose file is still as it left it."""
    for change in reversed(world.truth.changes):
        is_current = world.truth.tree.get(change.path) == change.after
        is_file = change.path in world.text_files()
        if change.author is Author.GROK and change.before and is_current and is_file:
            return change
    return None


def _change_file(world: World, path: str, what: str) -> None:
    file = world.project.root / path
    if what == "delete the file":
        file.unlink()
        return
    if what == "change the mode":
        file.chmod(file.stat().st_mode ^ stat.S_IWGRP)
        return
    if what == "add a file":
        file.with_name(f"note{world.pen.number()}.txt").write_text(world.pen.line(Author.USER))
        return
    content = world.truth.tree[path]
    new_line = world.pen.line(Author.USER).encode()
    if b"\r\n" in content:
        new_line = new_line.replace(b"\n", b"\r\n")
    lines = content.splitlines(keepends=True)
    # The first line may have a byte order mark, so it is picked only if it is alone.
    place = world.dice.randrange(1, len(lines)) if len(lines) > 1 else 0
    if what != "insert a line":
        del lines[place : place + 1]
    if what != "delete a line":
        lines.insert(place, new_line)
    file.write_bytes(b"".join(lines))
