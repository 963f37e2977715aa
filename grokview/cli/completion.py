from argparse import Namespace

import shtab

from grokview.cli.parser import build_parser
from grokview.store.browser import Browser


def run(options: Namespace, _store: Browser) -> None:
    print(shtab.complete(build_parser(), options.shell))
