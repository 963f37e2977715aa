"""The sessions of Claude Code, Codex and Cursor: read-only, and their metadata only."""
