"""What the compare screen says of one attempt."""

from grokview.render.attempts import attempt_pieces
from grokview.render.palette import palette_for
from grokview.store.model.comparison import Attempt, Prompt
from grokview.store.model.diffs import Diffstat
from grokview.store.model.usage import Usage

PALETTE = palette_for(True, "#e0e0e0", "#121212")


def test_an_attempts_last_reply_comes_early_however_many_prompts_it_has(made):
    prompts = tuple(Prompt(number, f"Step {number}", None) for number in range(9))
    attempt = Attempt(made.session, prompts, "All done.", Usage([]), Diffstat(0, 0, 0), None)
    pieces = attempt_pieces(attempt, PALETTE)
    rows = ["".join(part.text for part in row) for piece in pieces for row in piece.draw(40)]
    assert "Step 0" in rows[0]
    assert "All done." in rows[3]
    assert all(any(prompt.preview in row for row in rows) for prompt in prompts)
