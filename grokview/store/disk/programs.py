"""Finding the programs that sessions are handed to, and starting helpers of our own."""

import os
import shutil
import sys
from pathlib import Path

from grokview.store.disk.errors import StoreError


def locate(program: str, home: Path) -> str:
    """Return a program's path. grok may also be in the `bin` of its home."""
    found = shutil.which(program)
    if found is None and program == "grok":
        found = shutil.which(home / "bin" / "grok")
    if found is None:
        how = " (`npm install -g @xai-official/grok`)" if program == "grok" else ""
        raise StoreError(f"{program} is not on your PATH. Install it{how}, then try again.")
    return os.path.abspath(found)


def environment(home: Path) -> dict[str, str]:
    """Return an environment in which grok uses the home that is being browsed."""
    return {**os.environ, "GROK_HOME": str(home)}


def own_command(module: str, argument: str) -> list[str]:
    """Return the command that runs `main()` of one of our modules."""
    package_parent = str(Path(__file__).parents[3])  # the folder that holds grokview/
    start = f"import sys; sys.path.append({package_parent!r}); from {module} import main; main()"
    # -P keeps modules in the user's working directory from being imported.
    return [sys.executable, "-P", "-c", start, argument]
