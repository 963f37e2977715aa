"""Plain output is in words. Only the JSON has the names."""

from typing import get_args

from grokview.render.wording import BRIEF_REASONS
from grokview.store.model.changes import REASONS, Reason


def test_every_reason_has_its_words():
    assert set(BRIEF_REASONS) == set(REASONS) == set(get_args(Reason))


def test_a_conflict_is_told_in_words(case, cli):
    arguments = ("rewind", case("conflicts").id, "--before", "1")
    reasons = {file["reason"] for file in cli(*arguments, "--json").json["files"]} - {None}
    plain = cli(*arguments).out
    assert "lossy_snapshot" in reasons
    for reason in reasons:
        assert REASONS[reason] in plain
        assert reason not in plain
