"""Times as grok writes them."""

import time
from datetime import UTC, datetime

_YEAR_9000 = 221_845_392_000


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def rfc3339(seconds: float | None = None) -> str:
    moment = datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC)
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")


def parse_time(value: object) -> float | None:
    """Seconds since the epoch, from RFC 3339 text."""
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value.strip())
        return plausible((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    except (ValueError, OverflowError):
        return None


def plausible(seconds: float) -> float | None:
    """The time, unless no calendar could show it."""
    return seconds if 0 <= seconds < _YEAR_9000 else None
