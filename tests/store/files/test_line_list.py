import random

import pytest

from grokview.store.files import line_list
from grokview.store.files.line_list import LineList


@pytest.mark.parametrize("seed", range(20))
def test_it_has_the_lines_that_splitlines_gives(seed, monkeypatch):
    monkeypatch.setattr(line_list, "_BLOCK_BYTES", 5)
    chance = random.Random(seed)
    text = bytes(chance.choices(b"ab\r\n", k=seed * 3))
    expected = text.splitlines(keepends=True)
    lines = LineList(text)
    assert list(lines) == expected
    assert [lines[place] for place in range(-len(lines), len(lines))] == expected + expected
    for _ in range(20):
        part = slice(chance.randrange(-5, 40), chance.randrange(-5, 40))
        assert lines[part] == expected[part]
