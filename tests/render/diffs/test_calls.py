"""The placements are as the released grok logs them."""

from grokview.render.diffs.calls import call_pieces, call_stat
from grokview.render.diffs.html import edit_html
from grokview.store.model.entries import Diff, Placement
from tests.render.diffs.shown import PALETTE, texts


def shown(*diffs):
    return texts(call_pieces(list(diffs), PALETTE, side_by_side=False), 60)


def test_an_edit_has_context_on_both_sides():
    diff = Diff("a", "b\n", "b\nc\n", (Placement(7, "", "a\n", "d\n"),))
    assert shown(diff) == ["6 6   a", "7 7   b", "  8 + c", "8 9   d"]


def test_what_the_log_leaves_out_of_a_line_is_marked():
    diff = Diff("a", "1", "2", (Placement(1, "x = ", "", "y\n"),))
    assert shown(diff) == ["1   - x = 1 ⋯", "  1 + x = 2 ⋯", "2 2   y"]


def test_the_line_after_a_deletion_is_not_taken_from_the_context():
    diff = Diff("a", "two\n", "", (Placement(2, "", "one\n", "four\n"),))
    assert shown(diff) == ["1 1   one", "2   - two", "3 2    ⋯", "4 3   four"]


def test_every_place_of_a_replacement_is_shown_and_counted():
    places = (
        Placement(1, "x ", "", "b z\nnext\n"),
        Placement(2, "b y ", "x a\n", "next\n"),
        Placement(20, "", "far\n", ""),
    )
    diff = Diff("a", "o", "a\nb", places)
    assert shown(diff) == [
        " 1    - x o y o z",
        "    1 + x a",
        "    2 + b y a",
        "    3 + b z",
        " 2  4   next",
        "┄" * 60,
        "17 19   far",
        "18    - o ⋯",
        "   20 + a",
        "   21 + b ⋯",
    ]
    assert call_stat([diff]) == (1, 5, 2)


def test_an_edit_with_no_place_has_no_numbers():
    assert shown(Diff("a", "x", "y")) == ["  - x", "  + y"]


def test_the_files_of_one_call_are_named():
    moved = Diff("b", "x\n", "x\n", whole_file=True, moved_from="a")
    gone = Diff("c", "x\n", "", whole_file=True, deletes=True)
    assert shown(moved, gone) == ["a → b", "c, deleted", "1 - x"]


def test_the_export_has_the_same_colours_and_marks():
    html = "".join(edit_html([Diff("a.py", "return a < 1\n", "return a < 2\n", whole_file=True)]))
    assert (
        '<span class="purple">return</span> a &lt; <del><span class="orange">1</span></del>' in html
    )
    assert '<ins><span class="orange">2</span></ins>' in html
