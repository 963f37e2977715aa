"""`grokview completion`: print a shell's completion script."""

from argparse import Namespace

import shtab

from grokview.cli.arguments import Parser
from grokview.cli.parser import build_parser
from grokview.store.api import Store

EXAMPLE = "bash"


def add_arguments(parser: Parser) -> None:
    parser.choice("shell", ("bash", "zsh", "fish"), "your shell")


def run(options: Namespace, _store: Store) -> None:
    print(shtab.complete(build_parser(), options.shell))
