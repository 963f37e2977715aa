import pytest

from grokview.store.disk.states import FileState
from grokview.store.model.diffs import FileDiff, Step
from grokview.store.model.line_tracing import nearest_line, step_behind


def lines(letters):
    return "".join(f"{letter}\n" for letter in letters).encode()


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("abcd", [0, 1, 2, 3]),
        ("xyabcd", [2, 3, 4, 5]),
        ("ad", [0, 1, 1, 1]),
        ("axd", [0, 1, 1, 2]),
        ("axyzd", [0, 1, 2, 4]),
        ("ab", [0, 1, 1, 1]),
        ("", [0, 0, 0, 0]),
    ],
)
def test_a_line_is_followed_or_gives_way_to_what_stands_in_its_place(new, expected):
    assert [nearest_line(lines("abcd"), lines(new), line) for line in range(4)] == expected


def test_each_changed_line_is_traced_to_the_call_that_wrote_or_removed_it():
    states = [FileState(lines(text)) for text in ("abcde", "abXcde", "ZabXYcde", "ZabXYce")]
    steps = tuple(
        Step(0, f"call {number}", before=states[number], after=states[number + 1])
        for number in range(3)
    )
    file = FileDiff("file", states[0], states[-1], steps=steps)
    first, second, removal = file.hunks
    asked = [(first, 0), (second, 2), (second, 3), (second, 4), (removal, 6)]
    found = [step_behind(file, hunk, line).call_id for hunk, line in asked]
    assert found == ["call 1", "call 0", "call 0", "call 1", "call 2"]
