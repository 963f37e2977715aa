"""Where grok's store is, and where grokview keeps its own files."""

import os
import sys
from functools import cached_property
from pathlib import Path

StrPath = str | os.PathLike[str]

_FINGERPRINT_LENGTH = 16


class Places:
    def __init__(
        self,
        home: StrPath | None = None,
        cache_dir: StrPath | None = None,
        state_dir: StrPath | None = None,
    ) -> None:
        self.home = _absolute(home or os.environ.get("GROK_HOME") or "~/.grok")
        self.sessions = self.home / "sessions"
        self._cache_dir = cache_dir
        self._state_dir = state_dir

    @cached_property
    def cache(self) -> Path:
        """The folder for this home's indexes, which may be deleted at any time."""
        if self._cache_dir:
            return _absolute(self._cache_dir)
        from zlib import crc32  # two homes that shared a folder would only slow each other

        return _cache_root() / f"{crc32(os.fsencode(self.home)):08x}"

    def other_caches(self) -> list[Path]:
        """Return the caches of other homes. One may be this home's, reached by another path."""
        if self._cache_dir:
            return []
        return [folder for folder in _cache_root().glob("*/") if folder != self.cache]

    @cached_property
    def state(self) -> Path:
        """The folder for the undo journal and the settings."""
        if self._state_dir:
            return _absolute(self._state_dir)
        from platformdirs import user_state_path

        return user_state_path("grokview", appauthor=False)

    @property
    def worktrees(self) -> Path:
        return self.state / "worktrees"


def _cache_root() -> Path:
    if sys.platform == "linux":  # importing platformdirs would be a tenth of a whole search
        configured = os.environ.get("XDG_CACHE_HOME", "").strip()
        return _absolute(configured or "~/.cache") / "grokview"
    from platformdirs import user_cache_path

    return user_cache_path("grokview", appauthor=False)


def fingerprint(path: StrPath) -> str:
    """Return a short file name that stands for a path, however that is spelled."""
    from hashlib import sha256

    return sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:_FINGERPRINT_LENGTH]


def _absolute(path: StrPath) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))
