"""Every command and flag."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from grokview import __version__
from grokview.store.api import FOREIGN_DAYS, FOREIGN_LIMIT

_EXAMPLES = """examples:
  grokview --demo                        look around in made-up sessions
  grokview                               browse this project's sessions
  grokview search 'coupon since:7d'      search everything that was said
  grokview rewind 01a2abe3 --before 4    preview a rewind; --yes applies it
  grokview fork "Fix cart" --before 4    fork, keeping prompts 0 to 3

SESSION is an id, the start of one, or a title. Prompts are numbered from 0.
Exit codes: 0 done, 1 failed, 2 misused, 3 refused."""
_APPLY = "apply it; without this, it is a preview"


def _number(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, from 0 up")
    return int(text)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=80)
        # An abbreviation would stop working as soon as another flag began the same way.
        super().__init__(**settings, formatter_class=formatter, allow_abbrev=False)
        self.value("--home", "DIR", "grok's home (default: $GROK_HOME, else ~/.grok)", shared=True)

    def flag(self, names: str, text: str, **settings: Any) -> None:
        self.add_argument(*names.split(), action="store_true", help=text, **settings)

    def value(
        self, names: str, name: str, text: str, shared: bool = False, **settings: Any
    ) -> None:
        """A `shared` flag may come before or after the command."""
        settings |= {"default": argparse.SUPPRESS} if shared else {}
        settings |= {"type": _number} if name in ("N", "K") else {}
        self.add_argument(*names.split(), metavar=name or None, help=text, **settings)

    def session(self, optional: bool = False) -> None:
        text = "an id, the start of one, or a title"
        self.value("session", "SESSION", text, nargs="?" if optional else None)

    def foreign_window(self) -> None:
        days = f"list other tools' sessions up to N days old (default: {FOREIGN_DAYS})"
        limit = f"list at most N sessions of each other tool (default: {FOREIGN_LIMIT})"
        self.value("--foreign-days", "N", days, shared=True)
        self.value("--foreign-limit", "N", limit, shared=True)


def _open(parser: _Parser) -> None:
    parser.session(optional=True)
    parser.foreign_window()


def _list(parser: _Parser) -> None:
    parser.flag("--all", "every project")
    parser.flag("--subagents", "subagents too")
    parser.foreign_window()


def _show(parser: _Parser) -> None:
    parser.session()
    parser.flag("--model-view", "what the model would be sent next")


def _rewind(parser: _Parser) -> None:
    parser.session()
    parser.value("--before", "N", "keep prompts 0 to N-1", required=True)
    modes, policies = ("all", "conversation", "files"), ("keep", "merge", "overwrite")
    parser.value("--mode", "", "what goes back (default: all)", choices=modes, default="all")
    parser.value("--on-conflict", "", "for files with other changes too", choices=policies)
    also = "put back a file that also changed; repeat it for more"
    parser.value("--also", "PATH", also, action="append", default=[])
    parser.flag("--yes", _APPLY)


def _undo(parser: _Parser) -> None:
    parser.session()
    parser.flag("--keep-changed", "leave what has changed since, and bring back the rest")
    parser.flag("--yes", _APPLY)


def _fork(parser: _Parser) -> None:
    parser.session()
    parser.value("--before", "N", "keep prompts 0 to N-1")
    parser.value("--branch", "K", "revive abandoned branch K")
    parser.value("-s --session-id", "UUID", "the fork's id")
    parser.flag("--worktree", "in a new git worktree, with the files as they were then")
    parser.flag("--here", "into the current directory")


def _search(parser: _Parser) -> None:
    parser.value(
        "query", "QUERY", 'words, "phrases", project: file: tool: source: since:', nargs="+"
    )
    parser.value("-n --limit", "N", "at most N sessions (default: 20)", default=20)
    parser.flag("--remote", "add the results of `grok sessions search`")


def _resume(parser: _Parser) -> None:
    parser.session(optional=True)
    parser.flag("-c --continue", "the most recent session here", dest="most_recent")
    parser.flag("--fork-session", "go on in a fork")
    parser.value("-s --session-id", "UUID", "the id of the new session or fork")
    parser.flag("--worktree", "let grok make a worktree for it")
    parser.value("--sandbox", "PROFILE", "it must match the session's")
    parser.flag("--print", "print the command, and start nothing")


def _export(parser: _Parser) -> None:
    parser.session()
    parser.value("--format", "", "default: by FILE's ending, else md", choices=("md", "html"))
    parser.value("-o --output", "FILE", "default: standard output")


def _doctor(parser: _Parser) -> None:
    parser.session(optional=True)
    parser.flag("--repair", "mend what can be mended, keeping the originals")


def _completion(parser: _Parser) -> None:
    parser.value("shell", "", "your shell", choices=("bash", "zsh", "fish"))


_COMMANDS: dict[str, tuple[Callable[[_Parser], None], str, str]] = {
    "open": (_open, "open the picker, or one session", '"Fix cart"'),
    "list": (_list, "list this project's sessions", "--all --json"),
    "show": (_show, "print a conversation", "01a2abe3 --model-view"),
    "rewind": (_rewind, "go back to before a prompt", "01a2abe3 --before 4 --yes"),
    "undo": (_undo, "undo the last rewind", "01a2abe3 --yes"),
    "fork": (_fork, "copy a session, or part of one", "01a2abe3 --before 4 --worktree"),
    "search": (_search, "search every session", "'\"negative total\" file:cart.py since:2w'"),
    "resume": (_resume, "go on with a session in grok", "-c --fork-session"),
    "export": (_export, "write a conversation as a document", "01a2abe3 -o cart.html"),
    "doctor": (_doctor, "check one session, or all, for damage", "--repair"),
    "completion": (_completion, "print a shell's completion script", "bash"),
}
_WITHOUT_JSON = ("open", "export", "completion")


def build_parser(only: str = "") -> argparse.ArgumentParser:
    """If `only` is a command, the others are left out, which saves a tenth of a quick run."""
    description = "Browse, search, rewind and fork grok's sessions."
    root = _Parser(prog="grokview", description=description, epilog=_EXAMPLES)
    root.add_argument("--version", action="version", version=f"grokview {__version__}")
    root.flag("--demo", "open made-up sessions; with --home, keep them in a new or empty DIR")
    root.foreign_window()
    commands = root.add_subparsers(
        prog="grokview", dest="command", metavar="COMMAND", parser_class=_Parser
    )
    for name in [only] if only in _COMMANDS else _COMMANDS:
        add_arguments, text, example = _COMMANDS[name]
        parser = commands.add_parser(
            name,
            help=text,
            description=f"{text[0].upper()}{text[1:]}.",
            epilog=f"example:\n  grokview {name} {example}",
        )
        add_arguments(parser)
        if name not in _WITHOUT_JSON:
            parser.flag("--json", "print the result as JSON")
    return root


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    argv = sys.argv[1:] if argv is None else argv
    parser = build_parser(only=argv[0] if argv else "")
    defaults = {"home": None, "session": None}
    window = {"foreign_days": FOREIGN_DAYS, "foreign_limit": FOREIGN_LIMIT}
    options = parser.parse_args(argv, argparse.Namespace(**defaults, **window))
    if options.demo and options.command:
        parser.error("--demo goes without a command")
    options.command = options.command or "open"
    return options
