"""The table of actions, and all that follows from it."""

import re
from collections import Counter

import pytest

from grokview.screens.keymap import Action, Keymap, Where, actions_in
from tests.driving import driving


@pytest.mark.parametrize("where", Where)
def test_no_key_has_two_actions_in_one_place(where):
    actions = {*actions_in(where), *actions_in(Where.APP)}
    uses = Counter(key for action in actions for key in Keymap().keys(action))
    assert [key for key, count in uses.items() if count > 1] == []


def test_no_two_rows_are_alike():
    assert len(Action) == len(Action.__members__)  # an Enum would make one an alias of the other


@pytest.mark.parametrize(
    ("where", "keys"),
    [
        (Where.PICKER, []),
        (Where.TIMELINE, ["enter"]),
        (Where.MODEL_VIEW, ["enter", "v"]),
        (Where.DETAILS, ["i"]),
        (Where.HELP, ["question_mark"]),
        (Where.CHANGES, ["d"]),
        (Where.COMPARE, ["j", "D"]),
        (Where.REWIND, ["r"]),
        (Where.UNDO, ["u"]),
    ],
)
async def test_a_screen_handles_just_the_actions_of_its_place(where, keys, case, store):
    session = case("conflicts").session
    if where == Where.COMPARE:
        store.fork(session)
    store.rewind(store.plan_rewind(session, 2))
    async with driving() as ui:
        await ui.press(*keys)
        await ui.until(lambda: where == ui.app.screen.WHERE)
        assert set(ui.app.handlers()) == {*actions_in(where), *actions_in(Where.APP)}


async def test_a_changed_key_changes_the_binding_the_bar_the_help_and_the_messages(case):
    case("conflicts")
    async with driving(size=(120, 50), keymap=Keymap({Action.UNDO: "Z"})) as ui:
        await ui.sees("3 prompts", " Z undo ")
        await ui.press("question_mark")
        await ui.until(lambda: re.search(r" Z +Undo the last rewind.* undo ", ui.text))
        await ui.press("escape", "ctrl+p", *"Undo")
        await ui.sees("Key: Z")
        await ui.press("escape", "r")
        await ui.sees("Rewind to before #2")
        await ui.press("O")
        await ui.sees("Z brings them")
        await ui.press("y")
        await ui.told("Z undoes it.")
        await ui.press("u")
        assert "preview" not in [worker.group for worker in ui.app.workers]
        assert ui.screen_name == "PickerScreen"
        await ui.press("Z")
        await ui.sees("Undo the rewind to before #2")
