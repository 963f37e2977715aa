"""grok's `config.toml`, and its other settings in that form."""

import tomllib
from pathlib import Path

from grokview.store.disk.values import Json, as_dict, decode_text


def read_config(home: Path, *table: str, file: str = "config.toml") -> tuple[Json, list[str]]:
    """Return the table at this path of names, and a warning if the file cannot be read."""
    path = home / file
    try:
        text = decode_text(path.read_bytes())
        found = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (FileNotFoundError, NotADirectoryError):
        return {}, []
    except (OSError, ValueError, RecursionError) as error:
        return {}, [f"Cannot read {path} ({error}), so grok's defaults apply."]
    for name in table:
        found = as_dict(found.get(name))
    return found, []
