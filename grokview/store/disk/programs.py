"""Finding the programs that sessions are handed to."""

import os
import shutil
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
