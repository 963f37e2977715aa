from argparse import Namespace

import shtab

from grokview.cli.parser import build_parser
from grokview.store.api import Store


def run(options: Namespace, _store: Store) -> None:
    print(shtab.complete(build_parser(), options.shell))
