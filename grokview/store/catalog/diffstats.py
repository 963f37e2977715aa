"""Each session's whole diffstat: three numbers, and no text."""

from pathlib import Path

from grokview.store.catalog.versioned_cache import VersionedCache


class DiffstatCache(VersionedCache):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "diffstats-1.sqlite")
