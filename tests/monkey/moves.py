"""What the monkey can do. Each move posts the events that a terminal would."""

import random
from collections import Counter

from textual import events
from textual.geometry import Size

from grokview.screens.keymap import Action, Where, actions_in, textual_names

SIZES = ((20, 5), (80, 24), (120, 30), (40, 12), (109, 8), (110, 14), (30, 40), (200, 6))
TINY_SIZES = ((1, 1), (2, 30), (120, 1), (7, 3), (12, 2), (112, 4))
_OTHER_KEYS = ("backspace", "delete", "left", "right", "home", "end", "tab", "shift+tab", "f5")
_TEXTS = (
    "cart",
    "Theme",
    'file:"',
    "since:9",
    "收据 é",
    "[b]x[/",
    "a\r\nb\x1b[2J\x00",
    "w" * 700,
    "",
)
_LEAVING = (Action.BACK, Action.QUIT, Action.EXIT)


class Moves:
    def __init__(self, app, seed):
        self.app = app
        self.dice = random.Random(seed)
        self.may_confirm = False
        self.sizes = SIZES
        self.log = []
        self._tried = Counter()

    def make_one(self):
        moves = {
            self._action: 50,
            self._held_key: 5,
            self._other_key: 6,
            self._typing: 3,
            self._paste: 3,
            self._click: 10,
            self._double_click: 6,
            self._drag: 4,
            self._wheel: 5,
            self._resize: 8,
        }
        (move,) = self.dice.choices(list(moves), list(moves.values()))
        move()

    def press(self, key):
        self.log.append(key)
        character = " " if key == "space" else key
        name = textual_names(key)[0]
        self.app.post_message(events.Key(name, character if len(character) == 1 else None))

    def resize(self, width, height):
        self.log.append(f"{width}x{height}")
        size = Size(width, height)
        self.app._driver._size = size
        self.app.post_message(events.Resize(size, size))

    def _key_of_this_screen(self):
        """Prefer what has not been tried here, and mostly stay."""
        where = getattr(self.app.screen, "WHERE", Where.FIELD)
        actions = [*actions_in(where), Action.PALETTE, Action.DOWN, Action.PAGE_DOWN]
        if not self.may_confirm:
            actions = [action for action in actions if action != Action.CONFIRM]
        weights = [
            (0.3 if action in _LEAVING else 1) / (1 + self._tried[where, action]) ** 0.5
            for action in actions
        ]
        (action,) = self.dice.choices(actions, weights)
        self._tried[where, action] += 1
        return self.dice.choice(self.app.context.keymap.keys(action))

    def _action(self):
        self.press(self._key_of_this_screen())

    def _held_key(self):
        key = self._key_of_this_screen()
        for _ in range(self.dice.randint(2, 6)):
            self.press(key)

    def _other_key(self):
        self.press(self.dice.choice(_OTHER_KEYS))

    def _typing(self):
        for character in self.dice.choice(("cart", "the", "on", "#3")):
            self.press(character)

    def _paste(self):
        text = self.dice.choice(_TEXTS)
        self.log.append(f"paste {text[:20]!r}")
        self.app.post_message(events.Paste(text))

    def _resize(self):
        self.resize(*self.dice.choice(TINY_SIZES if self.dice.random() < 0.2 else self.sizes))

    def _point(self):
        """Prefer the edges, which have the scrollbars, the key bar and what is outside a dialog."""
        width, height = self.app.size
        x = self.dice.choice((0, width - 1, width - 2, *self.dice.choices(range(width), k=4)))
        y = self.dice.choice((1, height - 1, *self.dice.choices(range(height), k=4)))
        return max(0, x), y

    def _mouse(self, kind, point, button=1):
        self.log.append(f"{kind.__name__} {point}")
        x, y = point
        self.app.post_message(kind(None, x, y, 0, 0, button, False, False, False, x, y))

    def _click(self, times=1):
        point = self._point()
        button = self.dice.choice((1, 1, 1, 3))
        for _ in range(times):
            self._mouse(events.MouseDown, point, button)
            self._mouse(events.MouseUp, point, button)

    def _double_click(self):
        self._click(times=self.dice.choice((2, 2, 3)))

    def _drag(self):
        self._mouse(events.MouseDown, self._point())
        for _ in range(2):
            self._mouse(events.MouseMove, self._point())
        if self.dice.random() < 0.8:  # else the button is still down at the next move
            self._mouse(events.MouseUp, self._point())

    def _wheel(self):
        kind = self.dice.choice((events.MouseScrollDown, events.MouseScrollUp))
        point = self._point()
        for _ in range(self.dice.randint(1, 3)):
            self._mouse(kind, point, button=0)
