"""Codex's sessions. Nothing is ever written in its store."""

import os
from functools import partial
from pathlib import Path

from grokview.store.model.source import Traits
from grokview.store.sources.titles_only import Scan, TitlesOnlySource


class CodexSource(TitlesOnlySource):
    traits = Traits("codex")
    resume_command = ("codex", "resume")

    def scans(self) -> list[Scan]:
        root = Path(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))
        if not os.path.exists(root):
            return []
        from grokview.store.sources.codex.listing import scan

        return [partial(scan, root)]
