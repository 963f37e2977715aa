"""The parser that a command adds its flags to, with the flags that several commands share."""

import argparse
from functools import partial
from typing import Any

from grokview.store.api import FOREIGN_DAYS, FOREIGN_LIMIT
from grokview.store.model.errors import UsageError

_HELP_WIDTH = 80
_MOST_DIGITS = 9
# A flag with this default may come before or after the command: the command's parser then
# leaves alone what the main parser has read.
_UNSET = argparse.SUPPRESS


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= _MOST_DIGITS):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, from 0 up")
    return int(text)


def _prompt_range(text: str) -> tuple[int, int]:
    from grokview.store.model.ranges import prompt_range

    try:
        return prompt_range(text)
    except UsageError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


class Parser(argparse.ArgumentParser):
    """In each method, `names` is like `"-o --output"`, and `settings` go to `add_argument`."""

    def __init__(self, **settings: Any) -> None:
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=_HELP_WIDTH)
        # An abbreviation would stop working as soon as another flag began the same way.
        super().__init__(**settings, formatter_class=formatter, allow_abbrev=False)
        text = "grok's home (default: $GROK_HOME, else ~/.grok)"
        self.value("--home", "DIR", text, default=_UNSET)

    def flag(self, names: str, text: str, **settings: Any) -> None:
        self.add_argument(*names.split(), action="store_true", help=text, **settings)

    def value(self, names: str, metavar: str, text: str, **settings: Any) -> None:
        self.add_argument(*names.split(), metavar=metavar, help=text, **settings)

    def number(self, names: str, metavar: str, text: str, **settings: Any) -> None:
        self.value(names, metavar, text, type=whole_number, **settings)

    def choice(self, names: str, choices: tuple[str, ...], text: str, **settings: Any) -> None:
        self.add_argument(*names.split(), choices=choices, help=text, **settings)

    def session(self, optional: bool = False) -> None:
        text = "an id, the start of one, or a title"
        self.value("session", "SESSION", text, nargs="?" if optional else None)

    def prompts(self, text: str, **settings: Any) -> None:
        self.value("--prompts", "RANGE", f"{text}: N, or N..M", type=_prompt_range, **settings)

    def paths(self) -> None:
        text = "only this file or directory; may be repeated"
        self.value("--path", "P", text, action="append", dest="paths", default=[])

    def on_conflict_flag(self) -> None:
        choices = ("keep", "merge", "overwrite")
        self.choice("--on-conflict", choices, "for files with other changes too")

    def json_flag(self) -> None:
        self.flag("--json", "print the result as JSON")

    def yes_flag(self) -> None:
        self.flag("--yes", "apply it; without this, it is a preview")

    def foreign_flags(self) -> None:
        days = f"list other tools' sessions up to N days old (default: {FOREIGN_DAYS})"
        limit = f"list at most N sessions of each other tool (default: {FOREIGN_LIMIT})"
        self.number("--foreign-days", "N", days, default=_UNSET)
        self.number("--foreign-limit", "N", limit, default=_UNSET)
