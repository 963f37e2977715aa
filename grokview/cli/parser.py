"""Every command and flag."""

import argparse
from typing import Any

from grokview import __version__
from grokview.store.foreign.stores import DEFAULT_DAYS, DEFAULT_LIMIT

_EXAMPLES = """examples:
  grokview --demo                        look around in made-up sessions
  grokview                               browse this project's sessions
  grokview search 'coupon since:7d'      search everything that was said
  grokview rewind 01a2abe3 --before 4    preview a rewind; --yes applies it
  grokview fork "Fix cart" --before 4    fork, keeping prompts 0 to 3

SESSION is an id, the start of one, or a title. Prompts are numbered from 0.
Exit codes: 0 done, 1 failed, 2 misused, 3 refused."""
_SESSION = "an id, the start of one, or a title"


def _number(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, from 0 up")
    return int(text)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        # An abbreviation would stop working as soon as another flag began the same way.
        super().__init__(**settings, formatter_class=formatter, allow_abbrev=False)
        self.add_argument(
            "--home",
            metavar="DIR",
            default=argparse.SUPPRESS,
            help="grok's home (default: $GROK_HOME, else ~/.grok)",
        )

    def flag(self, *names: str, help: str, **settings: Any) -> None:
        self.add_argument(*names, action="store_true", help=help, **settings)

    def session(self, optional: bool = False) -> None:
        self.add_argument(
            "session", metavar="SESSION", nargs="?" if optional else None, help=_SESSION
        )

    def foreign_window(self) -> None:
        for name, text in (
            ("days", f"list other tools' sessions up to N days old (default: {DEFAULT_DAYS})"),
            ("limit", f"list at most N sessions of each other tool (default: {DEFAULT_LIMIT})"),
        ):
            self.add_argument(
                f"--foreign-{name}", metavar="N", type=_number, default=argparse.SUPPRESS, help=text
            )


def build_parser() -> argparse.ArgumentParser:
    root = _Parser(
        prog="grokview",
        description="Browse, search, rewind and fork grok's sessions.",
        epilog=_EXAMPLES,
    )
    root.add_argument("--version", action="version", version=f"grokview {__version__}")
    root.flag("--demo", help="open made-up sessions; with --home, keep them in a new or empty DIR")
    root.foreign_window()
    commands = root.add_subparsers(dest="command", metavar="COMMAND", parser_class=_Parser)

    def command(name: str, text: str, example: str, json: bool = True) -> _Parser:
        parser = commands.add_parser(
            name,
            help=text,
            description=f"{text[0].upper()}{text[1:]}.",
            epilog=f"example:\n  grokview {name} {example}",
        )
        if json:
            parser.flag("--json", help="print the result as JSON")
        return parser

    parser = command("open", "open the picker, or one session", '"Fix cart"', json=False)
    parser.session(optional=True)
    parser.foreign_window()

    parser = command("list", "list this project's sessions", "--all --json")
    parser.flag("--all", help="every project")
    parser.flag("--subagents", help="subagents too")
    parser.foreign_window()

    parser = command("show", "print a conversation", "01a2abe3 --model-view")
    parser.session()
    parser.flag("--model-view", help="what the model would be sent next")

    parser = command(
        "rewind", "go back to before a prompt", "01a2abe3 --before 4 --on-conflict merge --yes"
    )
    parser.session()
    parser.add_argument(
        "--before", metavar="N", type=_number, required=True, help="keep prompts 0 to N-1"
    )
    parser.add_argument(
        "--mode",
        choices=("all", "conversation", "files"),
        default="all",
        help="what goes back (default: all)",
    )
    parser.add_argument(
        "--on-conflict",
        choices=("keep", "merge", "overwrite"),
        help="for files that you changed too",
    )
    parser.flag("--yes", help="apply it; without this, it is a preview")

    parser = command("undo", "undo the last rewind", "01a2abe3 --yes")
    parser.session()
    parser.flag("--keep-changed", help="leave what has changed since, and bring back the rest")
    parser.flag("--yes", help="apply it; without this, it is a preview")

    parser = command("fork", "copy a session, or part of one", "01a2abe3 --before 4 --worktree")
    parser.session()
    parser.add_argument("--before", metavar="N", type=_number, help="keep prompts 0 to N-1")
    parser.add_argument("--branch", metavar="K", type=_number, help="revive abandoned branch K")
    parser.add_argument("-s", "--session-id", metavar="UUID", help="the fork's id")
    parser.flag("--worktree", help="in a new git worktree, with the files as they were then")
    parser.flag("--here", help="into the current directory")

    parser = command("search", "search every session", "'\"negative total\" file:cart.py since:2w'")
    parser.add_argument(
        "query",
        metavar="QUERY",
        nargs="+",
        help='words, "phrases", and project: file: tool: source: since:',
    )
    parser.add_argument(
        "-n",
        "--limit",
        metavar="N",
        type=_number,
        default=20,
        help="at most N sessions (default: 20)",
    )
    parser.flag("--remote", help="add the results of `grok sessions search`")

    parser = command("resume", "go on with a session in grok", "-c --fork-session")
    parser.session(optional=True)
    parser.flag("-c", "--continue", dest="most_recent", help="the most recent session here")
    parser.flag("--fork-session", help="go on in a fork")
    parser.add_argument(
        "-s", "--session-id", metavar="UUID", help="the id of the new session or fork"
    )
    parser.flag("--worktree", help="let grok make a worktree for it")
    parser.add_argument("--sandbox", metavar="PROFILE", help="it must match the session's")
    parser.flag("--print", help="print the command, and start nothing")

    parser = command(
        "export", "write a conversation as a document", "01a2abe3 -o cart.html", json=False
    )
    parser.session()
    parser.add_argument(
        "--format", choices=("md", "html"), help="default: by FILE's ending, else md"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")

    parser = command("doctor", "check one session, or all, for damage", "--repair")
    parser.session(optional=True)
    parser.flag("--repair", help="mend what can be mended, keeping the originals")

    parser = command(
        "completion", "print a shell's completion script", "bash >> ~/.bashrc", json=False
    )
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="your shell")
    return root


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = build_parser()
    defaults = {"home": None, "session": None}
    window = {"foreign_days": DEFAULT_DAYS, "foreign_limit": DEFAULT_LIMIT}
    options = parser.parse_args(argv, argparse.Namespace(**defaults, **window))
    if options.demo and options.command:
        parser.error("--demo goes without a command")
    options.command = options.command or "open"
    return options
