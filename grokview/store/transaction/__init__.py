"""Writes several files as one, and undoes that. It knows files, and nothing of sessions."""
