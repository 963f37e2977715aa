"""The table of commands, and the parser that is built from it."""

from argparse import Namespace
from collections.abc import Container, Iterable
from importlib import import_module
from typing import Protocol, cast

from grokview import __version__
from grokview.cli.arguments import Parser
from grokview.store.api import FOREIGN_DAYS, FOREIGN_LIMIT, Store

# Each is the module of that name in this package, and is imported only when it is needed.
COMMANDS = {
    "open": "open the picker, or one session",
    "list": "list this project's sessions",
    "show": "print a conversation",
    "diff": "print what prompts changed, as a patch",
    "blame": "say which prompt wrote each line of a file",
    "rewind": "go back to before a prompt",
    "revert": "take prompts' changes out of the files, and keep later work",
    "undo": "undo the last rewind or revert",
    "fork": "copy a session, or part of one",
    "search": "search every session",
    "resume": "go on with a session in grok",
    "export": "write a conversation as a document",
    "usage": "print cost and tokens, by day, project, model or session",
    "rename": "give a session a title",
    "pin": "keep a session at the top of the list",
    "delete": "move sessions to the trash",
    "trash": "list, restore or destroy deleted sessions",
    "checkpoints": "let a rewind take back what commands did",
    "doctor": "check one session, or all, for damage",
    "completion": "print a shell's completion script",
}

_FLAGS_WITH_A_VALUE = ("--home", "--foreign-days", "--foreign-limit")  # before the command

_EPILOG = """examples:
  grokview --demo                        look around in made-up sessions
  grokview                               browse this project's sessions
  grokview search 'coupon since:7d'      search everything that was said
  grokview rewind 01a2abe3 --before 4    preview a rewind; --yes applies it
  grokview fork "Fix cart" --before 4    fork, keeping prompts 0 to 3

SESSION is an id, the start of one, or a title. Prompts are numbered from 0.
Exit codes: 0 done, 1 failed, 2 misused, 3 refused."""


class Command(Protocol):
    """What a command's module has. `demo`, which is a flag, has only `run`.

    Completion imports every command, so anything slow to import is imported inside `run`.
    """

    EXAMPLE: str  # what follows the command's name in its help

    def add_arguments(self, parser: Parser) -> None: ...

    def run(self, options: Namespace, store: Store) -> int | None:
        """Do the work, and return the exit code; None means done."""


def load_command(name: str) -> Command:
    return cast(Command, import_module(f"grokview.cli.{name}"))


def build_parser(listed: Iterable[str] = COMMANDS, loaded: Container[str] = COMMANDS) -> Parser:
    """Return a parser that knows the `listed` commands, and the flags of the `loaded` ones."""
    description = "Browse, search, rewind and fork grok's sessions."
    root = Parser(prog="grokview", description=description, epilog=_EPILOG)
    root.add_argument("--version", action="version", version=f"grokview {__version__}")
    root.flag("--demo", "open made-up sessions; with --home, keep them in a new or empty DIR")
    root.foreign_flags()
    subparsers = root.add_subparsers(prog="grokview", dest="command", metavar="COMMAND")
    for name in listed:
        summary = COMMANDS[name]
        sentence = f"{summary[0].upper()}{summary[1:]}."
        parser = subparsers.add_parser(name, help=summary, description=sentence)
        if name in loaded:
            command = load_command(name)
            parser.epilog = f"example:\n  grokview {name} {command.EXAMPLE}"
            command.add_arguments(parser)
    return root


def parse_arguments(argv: list[str]) -> Namespace:
    """Return the options, in which `command` names the module to run."""
    parser = _parser_for(argv)
    defaults = Namespace(
        home=None, session=None, foreign_days=FOREIGN_DAYS, foreign_limit=FOREIGN_LIMIT
    )
    options = parser.parse_args(argv, defaults)
    if options.command is None:
        options.command = "demo" if options.demo else "open"
    elif options.demo:
        parser.error("--demo goes without a command")
    return options


def _parser_for(argv: list[str]) -> Parser:
    """Return a parser for which no command is imported but the one that `argv` names."""
    rest = argv
    while rest and rest[0] in _FLAGS_WITH_A_VALUE:
        rest = rest[2:]
    if not rest:
        return build_parser(listed=[], loaded=[])
    if rest[0] in COMMANDS:
        name = rest[0]
        return build_parser(listed=[name], loaded=[name])  # this saves a tenth of a quick run
    previous = ""
    for word in argv:
        if word in COMMANDS and previous != "--home":  # a folder may be named like a command
            return build_parser(loaded=[word])
        previous = word
    return build_parser(loaded=[])
