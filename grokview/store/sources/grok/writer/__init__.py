"""Recording sessions that grok can resume."""
