"""Records cases afresh, replacing their folders in tests/recordings."""

import argparse
import tempfile
from pathlib import Path

from tests.recorder.saving import save_case
from tests.recorder.scripts import SCRIPTS
from tests.recorder.take import Take
from tests.rig.grok import Rig


def record(name):
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with scratch as folder, Rig(Path(folder).resolve()) as rig:
        take = Take(rig, rig.home / name)
        SCRIPTS[name](take)
        save_case(name, take)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.recorder", description=__doc__)
    parser.add_argument("names", nargs="+", choices=SCRIPTS)
    for name in parser.parse_args().names:
        record(name)


if __name__ == "__main__":
    main()
