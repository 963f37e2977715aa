import random

import pytest

from grokview.render.diff import diff_rows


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
