"""The user's `config.toml`. A mistake in it is one warning, and never stops anything.

The hook reads this too, so it imports little, and nothing more unless the file is there.
"""

import os
import sys
from typing import Any, NamedTuple, TypeVar

_LARGEST_NUMBER = 10**9  # times a megabyte, this still fits in SQLite's integers


class CheckpointSettings(NamedTuple):
    max_age_days: float = 30.0
    max_total_mb: float = 2048.0  # of all workspaces together, on disk
    max_file_mb: float = 32.0
    max_ignored_file_kb: float = 256.0
    max_workspace_files: int = 200_000
    max_workspace_mb: float = 2048.0  # of the files that would be stored, before compression


class Config(NamedTuple):
    """Each field but `warning` is a setting or a table. Its default says what it may hold."""

    bell: bool = False  # whether the terminal rings when a session needs the user
    checkpoints: CheckpointSettings = CheckpointSettings()
    keys: dict[str, object] = {}  # noqa: RUF012  (never changed; screens/rebinding.py checks it)
    warning: str = ""

    @property
    def pruning_limits(self) -> CheckpointSettings:
        """A mistake may hide a longer limit than the default, so nothing is pruned meanwhile."""
        if not self.warning:
            return self.checkpoints
        return self.checkpoints._replace(max_age_days=_LARGEST_NUMBER, max_total_mb=_LARGEST_NUMBER)


_Table = TypeVar("_Table", Config, CheckpointSettings)


def config_path() -> str:
    if sys.platform == "linux":  # importing platformdirs would cost more than a small checkpoint
        folder = os.environ.get("XDG_CONFIG_HOME", "").strip()
        if not os.path.isabs(folder):
            folder = os.path.expanduser("~/.config")
        return os.path.join(folder, "grokview", "config.toml")
    from platformdirs import user_config_dir

    return os.path.join(user_config_dir("grokview", appauthor=False), "config.toml")


def read_config(path: str | None = None) -> Config:
    """Return the settings. One that is missing or wrong has its default."""
    path = path or config_path()
    try:
        with open(path, "rb") as file:
            fields = _parse(file.read())
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except (OSError, ValueError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        return Config(warning=f"Cannot read {path}: {cause}. The defaults apply.")
    mistakes: list[str] = []
    config = _checked(Config(), fields, "", mistakes)
    if not mistakes:
        return config
    return config._replace(warning=f"In {path}, {'; '.join(mistakes)}. The defaults apply there.")


def _parse(data: bytes) -> dict[str, Any]:
    import tomllib

    from grokview.store.disk.values import decode_text

    return tomllib.loads(decode_text(data).replace("\r\n", "\n").replace("\r", "\n"))


def _checked(defaults: _Table, fields: dict[str, Any], prefix: str, mistakes: list[str]) -> _Table:
    """Return a table with each good value in place of its default. The rest go to `mistakes`."""
    known = [name for name in defaults._fields if name != "warning"]
    good = {}
    for name, value in fields.items():
        if name not in known:
            mistakes.append(f"`{prefix}{name}` is unknown (known: {', '.join(known)})")
            continue
        default = getattr(defaults, name)
        if wanted := _unmet(default, value):
            mistakes.append(f"`{prefix}{name}` must be {wanted}")
        elif hasattr(default, "_fields"):
            good[name] = _checked(default, value, f"{prefix}{name}.", mistakes)
        else:
            good[name] = value
    return defaults._replace(**good)


def _unmet(default: object, value: Any) -> str:
    """Return what a value has to be, if it is not of its default's kind."""
    if isinstance(default, tuple | dict):
        return "" if isinstance(value, dict) else "a table"
    if isinstance(default, bool):
        return "" if isinstance(value, bool) else "true or false"
    if type(value) not in (int, type(default)) or not 0 < value <= _LARGEST_NUMBER:
        kind = "whole number" if isinstance(default, int) else "number"
        return f"a {kind} above 0 and up to {_LARGEST_NUMBER}, without quotes or a unit"
    return ""
