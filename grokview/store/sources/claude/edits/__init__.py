"""The clues about files that Claude Code's records give."""
