"""The deleted sessions."""
