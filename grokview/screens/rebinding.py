"""The `[keys]` table of `config.toml`, checked and made into a keymap."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import combinations

from grokview.screens.key_names import UnknownKeyError, keys_in
from grokview.screens.keymap import Action, Keymap, Where, actions_in, is_typed, textual_names
from grokview.widgets.search_field import EDITING_KEYS

_MOST_MISTAKES_TOLD = 3
_ACTIONS = {
    **{action.id: action for action in Action},
    **{action.setting: action for action in Action},
    "all": Action.ALL_PROMPTS,
    "side": Action.SIDE_BY_SIDE,
    "previous": Action.PREVIOUS_PROMPT,
    "next": Action.NEXT_PROMPT,
}


def rebind(table: Mapping[str, object], path: str) -> tuple[Keymap, str]:
    """Return the table's keymap. After any mistake, return the default one and a warning.

    A part of a table would not do, since one line of a swap makes no sense without the other.
    """
    rebound: dict[Action, str] = {}
    mistakes = []
    for name, value in table.items():
        action = _ACTIONS.get(name.lower().replace("-", "_").replace(" ", "_"))
        if action is None:
            mistakes.append(_unknown_action(name))
        elif action in rebound:
            mistakes.append(f"`{action.setting}` is set twice")
        else:
            try:
                rebound[action] = " ".join(_keys_of(value))
            except UnknownKeyError as error:
                mistakes.append(f"for `{name}`, {error}")
    keymap = Keymap(rebound)
    if not mistakes:
        mistakes = [*_clashes_with_typing(keymap), *_clashes(keymap)]
    if not mistakes:
        return keymap, ""
    told = mistakes[:_MOST_MISTAKES_TOLD]
    if len(mistakes) > len(told):
        told.append(f"and {len(mistakes) - len(told)} more")
    return Keymap(), f"In [keys] of {path}, {'; '.join(told)}. All keys keep their defaults."


def _unknown_action(name: str) -> str:
    close = get_close_matches(name.lower(), [action.setting for action in Action], n=1)
    advice = f"did you mean `{close[0]}`?" if close else "help has the names"
    return f"`{name}` is an unknown action ({advice})"


def _keys_of(value: object) -> list[str]:
    keys = []
    items = value if isinstance(value, list) else [value]
    for item in items:
        if type(item) not in (str, int):
            raise UnknownKeyError('write a key in quotes, such as "B", or a list of them')
        keys += keys_in(str(item))
    if not keys:
        raise UnknownKeyError("no key is given")
    return list(dict.fromkeys(keys))


def _clashes(keymap: Keymap) -> list[str]:
    """Return a sentence for each key that two actions of one place share."""
    found = []
    for where in Where:
        here = keymap.within(where)
        for one, other in combinations({**actions_in(where), **actions_in(Where.APP)}, 2):
            found += [_clash(one, other, key) for key in here.keys(one) if key in here.keys(other)]
    # While a search is typed, the screen's keys act too, but for those that the field always takes.
    taken = {key for action in actions_in(Where.FIELD) for key in Keymap().keys(action)}
    for one in actions_in(Where.FIELD):
        for other in {**actions_in(Where.PICKER), **actions_in(Where.TIMELINE)}:
            shared = set(keymap.keys(one)) & set(keymap.keys(other)) - taken
            found += [_clash(one, other, key) for key in sorted(shared) if not is_typed(key)]
    return list(dict.fromkeys(found))


def _clash(one: Action, other: Action, key: str) -> str:
    return f'`{one.setting}` and `{other.setting}` clash on "{key}"'


def _clashes_with_typing(keymap: Keymap) -> Iterator[str]:
    """Yield a sentence for each key of a text field's own action that the field would take."""
    for action in Action:
        if not all(where in Where.TYPING for where in action.value.descriptions):
            continue
        for key in keymap.keys(action):
            is_editing_key = not EDITING_KEYS.isdisjoint(textual_names(key))
            if is_typed(key) or (is_editing_key and action in actions_in(Where.FIELD)):
                yield f'"{key}" for `{action.setting}` clashes with typing in its text field'
