import random

from grokview.store.sources.foreign.spans import Span, arrange


def prompts_after(*parents):
    """Each span continues the one of this number."""
    spans = []
    for position, parent in enumerate(parents):
        before = None if parent is None else spans[parent]
        spans.append(Span(position=position, parent=before, is_prompt=True))
    return spans


def positions(spans):
    return [span.position for span in spans]


def test_each_rewind_abandons_a_branch_of_its_own():
    spans = prompts_after(None, 0, 1, 0, 3, None)
    layout = arrange(spans)
    assert positions(layout.surviving) == [5]
    assert [positions(branch.spans) for branch in layout.branches] == [[1, 2], [0, 3, 4]]
    assert [span.prompt_index for span in spans] == [0, 1, 2, 1, 2, 0]


def test_a_branch_that_is_taken_up_again_survives():
    layout = arrange(prompts_after(None, 0, 1, 0, 1))
    assert positions(layout.surviving) == [0, 1, 4]
    assert [positions(branch.spans) for branch in layout.branches] == [[2], [3]]


def test_every_span_of_any_tree_survives_or_is_on_one_branch():
    chance = random.Random(7)
    for _ in range(200):
        spans = prompts_after(*(chance.choice([None, *range(count)]) for count in range(9)))
        layout = arrange(spans)
        ancestors = [spans[-1]]
        while ancestors[0].parent:
            ancestors.insert(0, ancestors[0].parent)
        assert layout.surviving == ancestors
        abandoned = [span for branch in layout.branches for span in branch.spans]
        assert sorted(positions(ancestors + abandoned)) == positions(spans)
        assert [span for span in spans if span.branch is None] == ancestors
