import pytest


@pytest.mark.parametrize("name", ["claude-compacted", "codex-compacted"])
def test_it_starts_at_the_last_summary_and_says_that_it_is_an_estimate(name, foreign, store):
    case = foreign(name)
    view = store.conversation(case.session).model_view()
    [summary] = [item for item in view.items if item.is_summary]
    texts = "\n".join(item.text for item in view.items)
    assert "SECOND-SUMMARY" in summary.text
    assert case.facts["replies"][-1] in texts
    assert "marker-cart-read" not in texts
    assert not view.is_window_known
    assert "estimate" in view.warnings[0]
