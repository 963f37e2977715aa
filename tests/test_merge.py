import random

import pytest

from grokview.render.diff import diff_rows
from grokview.store.files.merge import merge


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
    ],
)
def test_merge(base, ours, theirs, merged):
    assert merge(base, ours, theirs) == merged


@pytest.mark.parametrize("seed", range(50))
def test_a_diffs_rows_turn_the_old_text_into_the_new(seed):
    chance = random.Random(seed)
    old, new = ([chance.choice("abcd") for _ in range(chance.randrange(30))] for _ in range(2))
    rows = diff_rows(*("".join(f"{line}\n" for line in side) for side in (old, new)))
    removed = {row.number for row in rows if row.sign == "-"}
    rebuilt = [line for number, line in enumerate(old, 1) if number not in removed]
    for row in rows:
        if row.sign == "+":
            rebuilt.insert(row.number - 1, row.text)
    assert rebuilt == new
    assert all(new[row.number - 1] == row.text for row in rows if row.sign == " ")
