"""A session's details."""
