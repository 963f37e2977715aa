"""The timeline of one session."""
