"""What blame has read of each session: names of files and prints of lines, but no text."""

from pathlib import Path

from grokview.store.catalog.versioned_cache import VersionedCache


class BlameCache(VersionedCache):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "blame-1.sqlite")
