"""Joins checkpoints with a session's own records: what its commands changed, and how surely."""
