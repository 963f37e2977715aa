"""Updates the index in a process of its own, so that parsing never starves a screen."""

import json
import os
import sys
from pathlib import Path

from grokview.store.errors import StoreError
from grokview.store.foreign.stores import ForeignStores
from grokview.store.search.index import SearchIndex
from grokview.store.search.sources import ForeignSource, GrokSource


def worker_command(root: Path, cache: Path, foreign: ForeignStores) -> list[str]:
    """It prints a line for each share done, and a line of text if it fails."""
    package_parent = str(Path(__file__).parents[3])
    start = f"import sys; sys.path.append({package_parent!r}); from {__name__} import main; main()"
    # -P keeps modules in the user's working directory from being imported.
    return [sys.executable, "-P", "-c", start, json.dumps([str(root), str(cache), foreign])]


def main() -> None:
    root, cache, foreign = json.loads(sys.argv[1])
    os.nice(5)
    try:
        sources = GrokSource(Path(root)), ForeignSource(ForeignStores(*foreign))
        index = SearchIndex(Path(cache), list(sources))
        index.update(lambda share: print(share, flush=True), skim_first=True)
        index.close()
    except (BrokenPipeError, KeyboardInterrupt):
        os._exit(0)  # the screen has gone
    except (StoreError, OSError) as error:
        print(error)
