"""Times in grok's JSON files, in the milliseconds that its log uses."""

from grokview.store.model.clock import parse_time


def stored_time_ms(stored: object) -> int:
    """Return an RFC 3339 time in milliseconds, or 0 if it is missing or unreadable."""
    seconds = parse_time(stored) or 0
    return int(seconds * 1000)
