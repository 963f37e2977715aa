"""The `[keys]` table of `config.toml`."""

from pathlib import Path

import pytest
from textual._xterm_parser import XTermParser

from grokview.screens.key_names import keys_in
from grokview.screens.keymap import Action, Keymap, Where, textual_names
from grokview.screens.settings import configured_keymap
from grokview.store.api import config_path
from tests.driving import driving


def configure(lines):
    path = Path(config_path())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"[keys]\n{lines}\n")


@pytest.mark.parametrize(
    ("spellings", "key", "sent"),
    [
        (["ctrl+f", "Ctrl+F", "CTRL-f", "control + f", "C-f", "<c-f>"], "ctrl+f", "\x06"),
        (["B", "shift+b", "Shift+B"], "B", "B"),
        (["F2", "f2"], "f2", "\x1bOQ"),
        (["?", "question_mark"], "?", "?"),
        (["space", "Space", " "], "space", " "),
        (["escape", "Esc"], "esc", "\x1b[27u"),
        (["Return", "enter"], "enter", "\r"),
        (["Page Down", "PgDn", "page_down"], "pagedown", "\x1b[6~"),
        (["shift+ctrl+Up"], "ctrl+shift+up", "\x1b[1;6A"),
        (["Alt+X", "M-x"], "alt+x", "\x1b[120;3u"),
        (["ctrl+space"], "ctrl+space", "\x00"),
        (["ctrl+]"], "ctrl+]", "\x1d"),
        (["ctrl++"], "ctrl++", "\x1b[43;5u"),
        ([",", "comma"], ",", ","),
        (["+", "plus"], "+", "+"),
        (["-", "minus"], "-", "-"),
        (["é"], "é", "é"),
    ],
)
def test_a_key_is_read_as_people_write_it_and_bound_as_terminals_send_it(spellings, key, sent):
    assert [keys_in(spelling) for spelling in spellings] == [[key]] * len(spellings)
    (event,) = XTermParser().feed(sent)
    assert event.key in textual_names(key)


@pytest.mark.parametrize("value", ['["B", "F2", "B"]', '"B f2"', '"B, F2"', '"B,f2"'])
def test_an_action_can_have_several_keys(value, store):
    configure(f"fork = {value}")
    keymap, warning = configured_keymap(store)
    assert (keymap.keys(Action.FORK), warning) == (["B", "f2"], "")


def test_every_action_can_be_named_and_its_defaults_written_out(store):
    assert len({action.setting for action in Action}) == len(Action)
    configure("\n".join(f"{action.setting} = {Keymap().keys(action)}" for action in Action))
    keymap, warning = configured_keymap(store)
    assert warning == ""
    assert all(keymap.keys(action) == Keymap().keys(action) for action in Action)


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('frok = "B"', "`frok` is an unknown action (did you mean `fork`?)"),
        ('fork = "banana"', 'for `fork`, "banana" is not a key'),
        ('fork = "ctrl+"', "is not a key"),
        ('fork = "ctrl+i"', "as tab"),
        ('fork = "shift+1"', "depends on the keyboard"),
        ('fork = ""', "no key is given"),
        ("fork = true", "in quotes"),
        ('fork = "B"\nFork = "Z"', "set twice"),
        ('fork = "r"', '`rewind` and `fork` clash on "r"'),
        ('fork = "f7"\nrewind = "F7"', 'clash on "f7"'),
        ('fork = "ctrl+p"', "`fork` and `palette` clash"),
        ('submit = "ctrl+y"', "`submit` and `copy` clash"),
        ('submit = "s"', "clashes with typing"),
        ('clear = "backspace"', "clashes with typing"),
        ('preview = "space"', "clashes with typing"),
        ("fork = B", "line 3"),
    ],
)
def test_a_mistake_is_one_warning_and_the_defaults_serve(lines, said, store):
    configure(f'undo = "f9"\n{lines}')
    keymap, warning = configured_keymap(store)
    assert said in warning
    assert warning.count(config_path()) == 1
    assert all(keymap.keys(action) == Keymap().keys(action) for action in Action)


def test_a_key_may_serve_twice_where_no_screen_has_both_actions(store):
    configure('blame = "/"\nedit = "E"')
    keymap, warning = configured_keymap(store)
    assert warning == ""
    assert keymap.within(Where.CHANGES).keys(Action.EDIT) == ["E"]
    assert keymap.within(Where.PROMPT).keys(Action.EDIT) == ["ctrl+e"]


def test_doctor_gives_the_warning(cli):
    configure('fork = "r"')
    assert 'clash on "r"' in cli("doctor").err


async def test_two_keys_are_swapped(case):
    case("conflicts")
    configure('rewind = "f"\nfork = "r"')
    async with driving(size=(120, 30)) as ui:
        await ui.sees("3 prompts", " f rewind ", " r fork ")
        ui.burst("f")
        await ui.sees("Rewind to before #2")


async def test_no_other_message_replaces_the_warning_before_a_key_is_pressed():
    configure('fork = "r"')
    async with driving() as ui:
        await ui.told("clash")
        ui.app.screen.tell("Something else")
        await ui.told("Something else")
        assert len([note for note in ui.app._notifications if "clash" in note.message]) == 1
