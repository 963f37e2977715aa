"""Prints each dependency pinned to its lower bound, as constraints for `make lowest`."""

import re
import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"


def pinned(requirement):
    """Return `textual==8.2` for `textual>=8.2,<9`."""
    bounded = re.match(r"([\w.-]+)>=([\w.]+)", requirement)
    if bounded is None:
        raise SystemExit(f"{requirement} has no lower bound in {PYPROJECT.name}.")
    name, version = bounded.groups()
    return f"{name}=={version}"


if __name__ == "__main__":
    for requirement in tomllib.loads(PYPROJECT.read_text())["project"]["dependencies"]:
        print(pinned(requirement))
