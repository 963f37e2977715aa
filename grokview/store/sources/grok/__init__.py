"""grok's session files."""
