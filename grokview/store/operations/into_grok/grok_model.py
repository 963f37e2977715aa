"""The model that grok would give a new session, as far as its home tells."""

import os
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.values import as_dict, as_index, as_str, read_object
from grokview.store.sources.grok.chat.tokens import DEFAULT_CONTEXT_WINDOW
from grokview.store.sources.grok.config import read_config
from grokview.store.sources.grok.writer.publishing import DEFAULT_MODEL


class Model(NamedTuple):
    name: str
    window: int  # in tokens


def default_model(home: Path) -> Model:
    offered = as_dict((read_object(home / "models_cache.json") or {}).get("models"))
    settings, _ = read_config(home, "models")
    name = os.environ.get("GROK_DEFAULT_MODEL") or as_str(settings.get("default"))
    if not name:
        name = DEFAULT_MODEL if DEFAULT_MODEL in offered else next(iter(offered), DEFAULT_MODEL)
    configured, _ = read_config(home, "model", name)
    cached = as_dict(as_dict(offered.get(name)).get("info"))
    window = as_index(configured.get("context_window")) or as_index(cached.get("context_window"))
    return Model(name, window or DEFAULT_CONTEXT_WINDOW)
