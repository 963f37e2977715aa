import random

import pytest

from grokview.render.diffs import source
from grokview.render.diffs.files import file_view
from grokview.render.diffs.rows import Comparison
from grokview.render.diffs.source import Source
from grokview.render.lines import plain, width_of
from grokview.render.palette import palette_for
from tests.hostile import LIVE
from tests.render.diffs.shown import PALETTE, changed, drawn, marks, shown


def random_texts(seed):
    chance = random.Random(seed)
    words = ["a", "b = 1", "b = 2", "\tc(世界)", "", "d " * 30]
    if seed % 4 == 0:  # one hunk, too large to pair at once
        return ([f"{side} {n} item" for n in range(chance.randrange(51, 140))] for side in "xy")
    return (chance.choices(words, k=chance.randrange(1, 40)) for _ in range(2))


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("seed", range(20))
def test_the_rows_turn_the_old_text_into_the_new(seed):
    old, new = ([line.strip() for line in side] for side in random_texts(seed))
    comparison = Comparison(Source(joined(old), "a"), Source(joined(new), "a"))
    rows = list(comparison.all_rows())
    removed = {row.old_number for row in rows if row.kind == "removed"}
    rebuilt = [line for number, line in enumerate(old, 1) if number not in removed]
    for row in rows:
        text = "".join(token.text for token in row.tokens).replace("·", " ")
        if row.kind == "added":
            rebuilt.insert(row.new_number - 1, text)
        elif row.kind == "context":
            assert old[row.old_number - 1] == new[row.new_number - 1] == text
    assert rebuilt == new


@pytest.mark.parametrize("side_by_side", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_each_changed_line_is_drawn_once_and_knows_its_hunk_and_line(seed, side_by_side):
    file = changed(*map(joined, random_texts(seed)))
    view = file_view(file, PALETTE, side_by_side)
    width = 61
    numbers = {"-": [], "+": []}
    for number, piece in enumerate(view.pieces):
        for line, spot in zip(piece.draw(width), view.spots(number, width), strict=True):
            assert width_of(line) <= width
            for text, style, _ in line:
                if style in (PALETTE.added.margin, PALETTE.removed.margin) and "↪" not in text:
                    shown_number, sign = text.split()
                    numbers[sign].append((spot.hunk, int(shown_number) - 1))
                    assert spot.is_change
                    assert sign == "-" or spot.line == int(shown_number)
    hunks = list(enumerate(file.hunks))
    assert numbers["-"] == [(n, at) for n, h in hunks for at in range(h.old_start, h.old_end)]
    assert numbers["+"] == [(n, at) for n, h in hunks for at in range(h.new_start, h.new_end)]
    for number, _ in hunks:
        piece, row = view.start_of(number, width)
        assert view.spots(piece, width)[row][::2] == (number, True)


def test_a_hunk_has_context_both_numbers_and_its_function():
    body = "".join(f"        step({number})\n" for number in range(9))
    old = f"class Cart:\n    def total(\n        self,\n    ):\n{body}"
    new = "import os\n" + old.replace("step(4)", "step(40)")
    assert shown(changed(old, new, "cart.py"), 56)[4:] == [
        "┄┄┄ def total( ".ljust(56, "┄"),
        " 6  7           step(1)",
        " 7  8           step(2)",
        " 8  9           step(3)",
        " 9    -         step(4)",
        "   10 +         step(40)",
        "10 11           step(5)",
        "11 12           step(6)",
        "12 13           step(7)",
    ]


def test_side_by_side_puts_a_line_beside_what_it_became():
    file = changed("top\nprice = cost * 2\n", "top\n# doubled no more\nprice = cost * 3\n")
    assert shown(file, 49, side_by_side=True) == [
        "1   top                 │1   top",
        "                        │2 + # doubled no more",
        "2 - price = cost * 2    │3 + price = cost * 3",
    ]


def test_a_long_line_goes_on_under_its_own_start_after_a_mark():
    assert shown(changed(None, "    one two three four five\n"), 24) == [
        "1 +     one two three",
        "↪ +     four five",
    ]


def test_tabs_stop_at_columns_after_wide_characters():
    assert shown(changed(None, "世\tx\nab\tx\n")) == ["1 + 世  x", "2 + ab  x"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return a - b\n", "return max(a - b, 0)\n", [["max(", ", 0)"]]),
        (
            "say(one two, three) now\n",
            "say(four five, six) now\n",
            [["one two, three"], ["four five, six"]],
        ),
        ("for item in items:\n", "raise Error(found in x)\n", []),
        ("f(a: int = 0)\n", "f(a = 0)\n", [[": int"]]),
        ("n += l.a * 2\n", "n += map(l => l.a * 2)\n", [["map(l =>", ")"]]),
        ("x = 1\n", "x = 1  \n", [["··"]]),
        ("\tx = 1\n", "    x = 1\n", [["→   "], ["····"]]),
        ("x\r\n", "x\n", [["␍␊"], ["␊"]]),
        ("a b c\n", "a b\u00a0c\n", [["‹U+00A0›"]]),
        (b"name \xe9\n", b"name \xe8\n", [["‹E9›"], ["‹E8›"]]),
    ],
)
@pytest.mark.parametrize("depth", ["full", "256", "few"])
def test_changed_words_are_marked(old, new, expected, depth):
    assert (
        marks(changed(old, new), palette_for(True, "#e0e0e0", "#121212", True, depth)) == expected
    )


def test_marks_need_no_colour():
    palette = palette_for(True, "#e0e0e0", "#121212", True, "few")
    assert palette.added.word.reverse
    assert palette.removed.word.reverse


def test_lines_stay_paired_through_a_large_hunk_with_insertions():
    chance = random.Random(1)
    names = ["".join(chance.choices("abcdefghijklmnop", k=20)) for _ in range(200)]
    new = [f"{name} = 2\n" for name in names]
    new[10:10] = ["#\n"] * 25
    file = changed("".join(f"{name} = 1\n" for name in names), "".join(new))
    assert marks(file) == [["1"]] * 200 + [["2"]] * 200


@pytest.mark.parametrize("side_by_side", [False, True])
def test_only_what_is_drawn_is_coloured(side_by_side, monkeypatch):
    lexed = []
    monkeypatch.setattr(source, "coloured_tokens", lambda code, _: lexed.append(code) or [])
    old, new = (joined(f"x{n} = {side_by_side}{v}" for n in range(5000)) for v in "12")
    pieces = file_view(changed(old, new, "a.py"), PALETTE, side_by_side).pieces
    assert not lexed
    assert len(pieces[-1].draw(100)) <= 20
    assert 0 < "".join(lexed).count("\n") < 100


def test_a_huge_line_is_cut_into_small_pieces_and_none_of_it_is_lost():
    old = "x" * 9000
    file = changed(f"{old}1{old}\n", f"{old}2{old}\n")
    pieces = file_view(file, PALETTE).pieces
    assert max(len(piece.findable_text()) for piece in pieces) <= 2000
    assert "".join(shown(file)).count("x") == 4 * len(old)
    assert marks(file) == [["1"], ["2"]]


@pytest.mark.parametrize("side_by_side", [False, True])
def test_all_text_is_inert(side_by_side):
    payload = "\x1b]0;x\x07\x9b\u202e\rend"
    old = f"def {payload}():\n" + "    pass\n" * 5
    file = changed(f"{old}    1\n", f"{old}    {payload}\n", f"{payload}.py", old_path=payload)
    text = "".join(map(plain, drawn(file_view(file, PALETTE, side_by_side).pieces, 200)))
    assert text.count("␛]0;x") == 4
    assert not LIVE.search(text)
