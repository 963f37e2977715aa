"""Pure functions from sessions to styled lines, Markdown and HTML."""
