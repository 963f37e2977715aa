"""Ages, days and weeks, by the local clock."""

import re
import sys
import time
from datetime import date, datetime, timedelta
from typing import NamedTuple

_DAY = 86400
_INSTANT = 1e-6  # in seconds
_SECONDS_BY_UNIT = {"m": 60, "h": 3600, "d": _DAY, "w": 7 * _DAY, "y": 365 * _DAY}
_DAYS_AGO = {"today": 0, "yesterday": 1}


class Period(NamedTuple):
    start: float
    end: float  # included


def parse_period(text: str, now: float) -> Period | None:
    """Return the local day or the moment that a date or an age stands for; else None."""
    word = text.lower()
    if age := re.fullmatch(r"([0-9]{1,6})([mhdwy])", word):
        number, unit = age.groups()
        moment = now - int(number) * _SECONDS_BY_UNIT[unit]
        return Period(moment, moment)
    if word == "week":
        return Period(week_start(), now)
    try:
        if word in _DAYS_AGO:
            text = str(date.fromtimestamp(now) - timedelta(days=_DAYS_AGO[word]))
        start = datetime.fromisoformat(text)
        if _has_time_of_day(text):
            return Period(start.timestamp(), start.timestamp())
        if start.date() == date.max:
            return Period(sys.float_info.max, sys.float_info.max)
        next_midnight = start + timedelta(days=1)  # by the clock, so a day may have 25 hours
        return Period(start.timestamp(), next_midnight.timestamp() - _INSTANT)
    except (ValueError, OverflowError, OSError):
        return None


def _has_time_of_day(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return True
    return False


def day_start(days_ago: int) -> float:
    """Return the local midnight at which a day began."""
    day = date.fromtimestamp(time.time()) - timedelta(days=days_ago)
    return datetime(day.year, day.month, day.day).timestamp()


def week_start() -> float:
    """Return the local midnight at which this Monday began."""
    return day_start(date.fromtimestamp(time.time()).weekday())
