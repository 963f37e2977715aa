"""Updates the index in a process of its own, so that parsing never starves a screen."""

import gc
import json
import os
import sys
from pathlib import Path

from grokview.store.disk.posix import lower_priority
from grokview.store.disk.programs import own_command
from grokview.store.model.errors import StoreError
from grokview.store.search.index import SearchIndex
from grokview.store.sources.registry import Sources


def worker_command(cache: Path, sources: Sources) -> list[str]:
    """Return a command that prints the share done, line by line, or a line of text if it fails."""
    return own_command(__name__, json.dumps([str(cache), *sources.settings]))


def main() -> None:
    cache, home, foreign_days, foreign_limit = json.loads(sys.argv[1])
    lower_priority()
    gc.set_threshold(50_000, 20, 100)  # reading builds many objects and few cycles
    try:
        sources = Sources(Path(home), foreign_days, foreign_limit, Path(cache))
        index = SearchIndex(Path(cache), sources.searchables())
        index.update(lambda share: print(share, flush=True), skim_first=True)
        index.close()
    except (BrokenPipeError, KeyboardInterrupt):
        os._exit(0)  # the screen has gone
    except (StoreError, OSError) as error:
        print(error)
