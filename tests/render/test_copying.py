import random

import pytest

from grokview.render.copying import Stripe, copied_text
from grokview.render.diffs.calls import call_pieces
from grokview.render.entries import EntryPainter
from grokview.render.palette import palette_for
from grokview.store.model.entries import Diff, Entry

PALETTE = palette_for(True, "#e0e0e0", "#121212", highlights=False)


def copied(pieces, width, side="right"):
    lines = [line for piece in pieces for line in piece.draw(width)]
    return copied_text(Stripe(line, range(width), side) for line in lines)


@pytest.mark.parametrize("seed", range(5))
def test_wrapped_text_is_copied_as_it_was_written(seed):
    chance = random.Random(seed)
    words = ["a", "word", "结账页面", "x" * 70]
    text = "\n".join(" ".join(chance.choices(words, k=20)) for _ in range(3))
    paint = EntryPainter(PALETTE)
    width = chance.randrange(50, 100)
    prompt = Entry("user", text, prompt_index=0, starts_turn=True)
    assert copied(paint(prompt, True), width) == f"#0 you  {text}"
    assert copied(paint(Entry("assistant", text), True), width) == text
    assert copied(paint(Entry("assistant", f"```\n{text}\n```"), True), width) == text


def test_a_diff_is_copied_without_numbers_and_from_one_side():
    new = f"    two {'long ' * 20}end\nthree"
    pieces = call_pieces([Diff("a", "one\n", f"{new}\n", whole_file=True)], PALETTE, True)
    assert copied(pieces, 80, "left") == "one"
    assert copied(pieces, 80, "right") == new


@pytest.mark.parametrize(
    ("thought", "shown"),
    [("**Title**\n\nMore", "Title: More"), ("**Title**", "Title"), ("**a** b", "**a** b")],
)
def test_a_folded_thought_has_its_title_without_marks(thought, shown):
    pieces = EntryPainter(PALETTE)(Entry("reasoning", thought), False)
    assert copied(pieces, 80).endswith(f"thought  {shown}")
