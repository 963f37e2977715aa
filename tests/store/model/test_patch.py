"""Real git applies our patches, forwards and in reverse."""

import os
import random
import subprocess

import pytest

from grokview.store.disk.states import ABSENT, FileState, read_state
from grokview.store.model.diffs import Changes, FileDiff
from grokview.store.model.patch import omissions, patch_lines
from grokview.store.model.renames import with_renames
from tests.support import git

SEEDS = range(int(os.environ.get("PATCH_SEEDS", "6")))
NAMES = [
    "a",
    "a b",
    " a",
    "a ",
    'q"q',
    "t\tt",
    "n\nn",
    "r\rr",
    "s\\s",
    "é",
    "\udcff",
    "-d",
    "\x1b",
    "*",
]
NAMES += ["a b/c", "b/a b", "dev/null", "x => y", "e\x7f"]
LINES = [
    b"",
    b"x",
    b"-- a/x",
    b"++ b/x",
    b"@@ -1 +1 @@",
    b"\\ No",
    b"\xff\xfe",
    b"a\rb",
    b" ",
    b"\x0c",
]


def random_text(chance):
    endings = chance.choice([[b"\n"], [b"\r\n"], [b"\n", b"\r\n"]])
    words = [*LINES, *(b"line %d" % chance.randrange(999) for _ in range(30))]
    lines = [chance.choice(words) + chance.choice(endings) for _ in range(chance.randrange(30))]
    return b"".join(lines) + chance.choice([b"", b"", b"last", b"last\r"])


def random_state(chance):
    mode = chance.choice([0o644, 0o755])
    return chance.choice(
        [
            ABSENT,
            FileState(b"", mode),
            FileState(b"\0" + chance.randbytes(chance.randrange(200)), mode),
            FileState(os.fsencode(f"to {chance.choice(NAMES)}"), is_link=True),
            *[FileState(random_text(chance), mode)] * 3,
        ]
    )


def edited(chance, state):
    if state.mode is None:
        return state
    lines = state.data.splitlines(keepends=True)
    for _ in range(chance.randrange(4)):
        place = chance.randint(0, len(lines))
        lines[place : place + chance.randrange(3)] = [random_text(chance)[: chance.randrange(20)]]
    return FileState(b"".join(lines), chance.choice([state.mode, 0o644, 0o755]))


def random_trees(chance):
    before = {}
    after = {}
    for number in range(40):
        name = f"{number}/{chance.choice(NAMES)}"
        state = random_state(chance)
        before[name] = state
        moved = f"{number}/moved {chance.choice(NAMES)}"
        new_name = chance.choice([name, name, name, name, moved, f"{name}/below"])
        after[new_name] = chance.choice([random_state(chance), edited(chance, state), state])
    trees = [{name: s for name, s in tree.items() if s.exists} for tree in (before, after)]
    return trees if chance.random() < 0.5 else trees[::-1]


def write_tree(root, tree):
    for name, state in tree.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if state.is_link:
            os.symlink(state.data, os.fsencode(path))
        else:
            path.write_bytes(state.data)
            path.chmod(state.mode)


def read_tree(root):
    found = {}
    for top, directories, names in os.walk(root):
        if ".git" in directories:
            directories.remove(".git")
        for path in (os.path.join(top, name) for name in [*names, *directories]):
            if os.path.islink(path) or os.path.isfile(path):
                state = read_state(path)
                mode = state.mode and (0o755 if state.mode & 0o100 else 0o644)
                found[os.path.relpath(path, root)] = FileState(state.data, mode, state.is_link)
    return found


def changes_between(before, after, prefix=""):
    files = [
        FileDiff(name, before.get(name, ABSENT), after.get(name, ABSENT))
        for name in before.keys() | after.keys()
        if before.get(name) != after.get(name)
    ]
    return Changes(with_renames(files), prefix=prefix)


def patch_of(changes):
    return b"".join(line.data for line in patch_lines(changes))


def apply(directory, patch, *options):
    command = ["git", "apply", "--whitespace=nowarn", *options]
    done = subprocess.run(command, cwd=directory, input=patch, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("seed", SEEDS)
def test_git_applies_a_random_patch_both_ways(workspace, seed):
    before, after = random_trees(random.Random(seed))
    git(workspace, "init")
    write_tree(workspace / "sub dir", before)
    patch = patch_of(changes_between(before, after, prefix="sub dir"))
    apply(workspace, patch)
    assert read_tree(workspace / "sub dir") == after
    apply(workspace / "sub dir", patch, "-R")
    assert read_tree(workspace / "sub dir") == before


def test_a_file_that_git_would_refuse_is_left_out_and_named():
    text = FileState(b"text\n", 0o644)
    files = (
        FileDiff("../inside", ABSENT, text),
        FileDiff("../../outside", ABSENT, text),
        FileDiff("../.git/hooks/x", ABSENT, text),
        FileDiff("unknown", text, text, is_known=False),
        FileDiff("private", text, FileState(b"text\n", 0o600)),
    )
    changes = Changes(files, prefix="sub")
    assert patch_of(changes).startswith(b"diff --git a/inside b/inside\n")
    assert patch_of(changes).count(b"diff --git") == 1
    assert [sentence.split()[4] for sentence in omissions(changes)] == [
        f"{file.path}:" for file in files[1:]
    ]


def test_renames_pair_equal_files_by_name_and_then_similar_ones():
    same = FileState(b"same\n")
    text = b"".join(b"line %d\n" % number for number in range(10))
    before = {"a/x": same, "a/y": same, "old": FileState(text), "gone": FileState(b"one\n")}
    after = {"b/y": same, "c/x": same, "new": FileState(text + b"more\n"), "n": FileState(b"two\n")}
    found = {file.path: file.old_path for file in changes_between(before, after).files}
    assert found == {"b/y": "a/y", "c/x": "a/x", "new": "old", "gone": None, "n": None}
