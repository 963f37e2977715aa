"""Retrying a prompt: its editor, and the preview that follows."""
