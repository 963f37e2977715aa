"""Taking some changes out of a trail, and the trail that stands afterwards."""

import math

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.files.history import Trail
from grokview.store.files.reverts import with_reverts
from grokview.store.files.selection import select
from grokview.store.files.trail import Change
from grokview.store.model.evidence import Edit
from grokview.store.model.reverts import Revert


def text(*changed, mode=None):
    lines = (f"{'new' if number in changed else 'old'} {number}\n" for number in range(9))
    return FileState("".join(lines).encode(), mode)


def by(prompt, before, after):
    return Change(before, after, "agent", prompt, prompt, prompt_index=prompt, call_id=f"c{prompt}")


def trail(name, *changes, now=None):
    return Trail(name, name, list(changes), now or changes[-1].after, is_lossy=False)


def without(prompt, *trails):
    selections = select(trails, lambda change: change.prompt_index == prompt)
    return {selection.name: selection.without_agent for selection in selections}


def test_a_mode_comes_out_past_edits_that_recorded_none():
    changes = [by(0, text(mode=0o644), text(mode=0o755)), by(1, text(), text(5))]
    file = trail("a", *changes, now=text(5, mode=0o755))
    assert without(0, file) == {"a": text(5, mode=0o644)}
    assert without(1, file) == {"a": text(mode=0o755)}


def test_a_file_is_followed_through_moves_but_not_to_one_of_two_copies():
    first = trail("a", by(0, text(), text(1)), by(1, text(1), ABSENT))
    second = trail("b", by(1, ABSENT, text(1)), by(2, text(1), ABSENT))
    third = trail("c", by(2, ABSENT, text(1)), by(3, text(1), text(1, 5)))
    assert without(0, first, second, third) == {"c": text(5)}
    assert without(0, first, second, trail("copy", by(1, ABSENT, text(1)))) == {"a": None}


def test_a_binary_file_comes_back_only_if_it_has_not_changed_again():
    versions = [FileState(b"\0" + text(*changed).data) for changed in [(), (1,), (1, 5)]]
    file = trail("a", by(0, *versions[:2]), by(1, *versions[1:]))
    assert (without(0, file), without(1, file)) == ({"a": None}, {"a": versions[1]})


def test_a_running_command_keeps_only_its_own_share():
    revert = Revert(time=5, edits=("e",), since=1, load=lambda: (text(1, 5), text(5)))
    task = Edit(2, text(1), text(5), command="serve", between=(2, math.inf))
    edits = with_reverts([task], [revert], 0, math.inf)
    assert [(edit.command, edit.before, edit.after) for edit in edits] == [
        ("serve", text(1), text(1, 5)),
        ("", text(1, 5), text(5)),
    ]
