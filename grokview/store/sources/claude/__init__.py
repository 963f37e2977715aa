"""Claude Code's sessions. Nothing is ever written in its store."""

import os
from functools import partial
from pathlib import Path

from grokview.store.model.source import Traits
from grokview.store.sources.titles_only import Scan, TitlesOnlySource


class ClaudeSource(TitlesOnlySource):
    traits = Traits("claude")
    resume_command = ("claude", "--resume")

    def scans(self) -> list[Scan]:
        root = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
        if not os.path.exists(root):
            return []
        from grokview.store.sources.claude.listing import scan

        return [partial(scan, root)]
