import random
from typing import NamedTuple

import pytest

from grokview.store.files.merge import merge
from grokview.store.model.diffing import hunks


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (b"a\nb\nc\n", b"A\nb\nc\n", b"a\nb\nC\n", b"A\nb\nC\n"),
        (b"a\nb\n", b"a\nb\nmine\n", b"a\n", b"a\nmine\n"),
        (b"a\nb\n", b"a\nB\n", b"a\n", None),
        (b"a\nz\n", b"a\nb\nz\n", b"a\nc\nz\n", None),
        (b"a\nb\nc\n", b"X\nb\nC\n", b"X\nb\nc\n", b"X\nb\nC\n"),
        (b"a\r\nb\r\nc", b"\xe9\r\nb\r\nc", b"a\r\nb\r\nC", b"\xe9\r\nb\r\nC"),
        (b"a\nb\n", b"a\nb\nmine\n", b"a\nB", None),
        (b"a\nb\nc\n", b"a\nB\nc\n", b"a\nb\nC\n", b"a\nB\nC\n"),
        (b"a\n\0\nc\n", b"A\n\0\nc\n", b"a\n\0\nC\n", None),
    ],
)
def test_merge(base, ours, theirs, merged):
    assert merge(base, ours, theirs) == merged


A, B, C = (f"def {name}():\n    return {name!r}\n\n\n".encode() for name in "abc")


@pytest.mark.parametrize(
    ("ours", "merged"),
    [
        (b"import sys\n\n" + A + B + C, b"import sys\n\n" + A + B + C),
        (b"import os\n\n" + A + C + B, None),
        (b"import os\n\n" + A + B.replace(b"'b'", b"2") + C, None),
        (b"import os\n\n" + A + B + C.replace(b"def c", b"def see"), None),
        (b"import os\n\n" + A + C + b"def b(n=0):\n    return n\n", None),
    ],
    ids=["in its place", "elsewhere", "with a change", "beside a change", "elsewhere and changed"],
)
def test_a_function_that_was_put_back_is_never_added_again(ours, merged):
    top = b"import os\n\n"
    assert merge(top + A + C, ours, top + A + B + C) == merged


class Change(NamedTuple):
    start: int
    end: int
    lines: list


def changed(lines, changes):
    result = list(lines)
    for change in sorted(changes, reverse=True):
        result[change.start : change.end] = change.lines
    return b"".join(result)


def random_merge(chance):
    """Return a file after the agent's edits, now, and before them, and the only right merge."""
    ending = chance.choice([b"\n", b"\r\n"])
    repeated_share = chance.choice([0, 0.3, 0.6])

    def line():
        if chance.random() < repeated_share:
            return chance.choice([b"", b"}", b"    return x"]) + ending
        return b"line %d" % chance.getrandbits(40) + ending

    base = [line() for _ in range(chance.randrange(20, 60))]
    changes = []
    at = chance.randrange(8)
    while at < len(base):
        end = min(len(base), at + chance.randrange(4))
        changes.append(Change(at, end, [line() for _ in range(chance.randrange(4))]))
        at = end + chance.randrange(1, 16)
    roles = [chance.choice(["agent's", "user's", "agent's, but reverted"]) for _ in changes]
    ours = [change for change, role in zip(changes, roles, strict=True) if role != "agent's"]
    theirs = [change for change, role in zip(changes, roles, strict=True) if role != "user's"]
    return b"".join(base), changed(base, ours), changed(base, theirs), changed(base, changes)


@pytest.mark.parametrize("seed", range(5))
def test_a_merge_is_right_or_refused(seed):
    chance = random.Random(seed)
    refused = 0
    for _ in range(1000):
        base, ours, theirs, right = random_merge(chance)
        merged = merge(base, ours, theirs)
        assert merged in (right, None), (base, ours, theirs)
        refused += merged is None
    assert refused < 200


@pytest.mark.parametrize("period", [10**9, 50], ids=["unique lines", "repeated lines"])
def test_a_long_file(period):
    base = [b"line %d\n" % (number % period) for number in range(20_000)]
    ours = [Change(at, at + 1, [b"ours %d\n" % at]) for at in range(100, 20_000, 1000)]
    theirs = [Change(at, at + 2, [b"theirs %d\n" % at]) for at in range(500, 20_000, 1000)]
    merged = merge(b"".join(base), changed(base, ours), changed(base, theirs))
    assert merged == changed(base, ours + theirs)


@pytest.mark.parametrize("seed", range(10))
def test_the_hunks_of_long_texts_turn_one_into_the_other(seed):
    chance = random.Random(seed)
    old = [chance.randrange(6000) for _ in range(3000)]
    blocks = [old[at : at + 100] for at in range(0, 3000, 100)]
    new = [line for block in chance.sample(blocks, 25) for line in block]
    rebuilt = list(old)
    for hunk in reversed(hunks(old, new)):
        rebuilt[hunk.old_start : hunk.old_end] = new[hunk.new_start : hunk.new_end]
    assert rebuilt == new
