"""Times as grok writes them."""

import time
from datetime import UTC, datetime

LATEST_TIME = 221_845_392_000  # the year 9000; no calendar here can show much more


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def rfc3339(seconds: float | None = None) -> str:
    """Return a time, by default the present, as grok writes it."""
    moment = datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC)
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")


def parse_time(value: object) -> float | None:
    """Return the seconds since the epoch for RFC 3339 text; None for anything else."""
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value.strip())
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=UTC)
        seconds = moment.timestamp()
    except (ValueError, OverflowError):
        return None
    return seconds if 0 <= seconds < LATEST_TIME else None
