"""Numbers, times and paths as people like to read them."""

import os
import time

_DAY = 24 * 3600
_AGE_UNITS = {"y": 365 * _DAY, "mo": 30 * _DAY, "d": _DAY, "h": 3600, "m": 60}  # in seconds
_SIZE_UNITS = {"GB": 1 << 30, "MB": 1 << 20, "KB": 1 << 10}


def count(number: int, noun: str) -> str:
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def age(moment: float) -> str:
    """Return the time since then in its largest unit, such as "3d"."""
    elapsed = time.time() - moment
    for unit, seconds in _AGE_UNITS.items():
        if elapsed >= seconds:
            return f"{int(elapsed // seconds)}{unit}"
    return "now"


def clock(time_ms: int) -> str:
    """Return the time of day, with the date unless that is today."""
    if not time_ms:
        return ""
    moment = time.localtime(time_ms / 1000)
    now = time.localtime(time.time())
    is_today = moment.tm_year == now.tm_year and moment.tm_yday == now.tm_yday
    return time.strftime("%H:%M" if is_today else "%b %d %H:%M", moment)


def calendar_day(moment: float) -> tuple[int, int, int] | None:
    """Return the local year, month and day; None if the time is unknown or impossible."""
    try:
        return time.localtime(moment)[:3] if moment else None
    except (OverflowError, OSError, ValueError):
        return None


def day_name(moment: float) -> str:
    """Return "Today", "Yesterday" or "Tuesday 22 Dec", with the year unless it is this one."""
    day = calendar_day(moment)
    if day is None:
        return "Undated"
    now = time.localtime(time.time())
    if day == now[:3]:
        return "Today"
    # Not 24 hours ago, since a day may have 23 or 25.
    last_noon = time.mktime((now.tm_year, now.tm_mon, now.tm_mday - 1, 12, 0, 0, 0, 0, -1))
    if day == calendar_day(last_noon):
        return "Yesterday"
    then = time.localtime(moment)
    name = time.strftime(f"%A {then.tm_mday} %b", then)
    return name if then.tm_year == now.tm_year else f"{name} {then.tm_year}"


def date_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def tokens(number: int) -> str:
    """Return a short form of the number, such as "950", "9.5k", "95k" or "9.5M"."""
    if number < 1000:
        return str(number)
    if number < 9950:  # more would round to "10.0k"
        return f"{number / 1000:.1f}k"
    if number < 999_500:  # more would round to "1000k"
        return f"{number / 1000:.0f}k"
    return f"{number / 1e6:.1f}M"


def size(byte_count: float) -> str:
    """Return a size such as "950 bytes", "9.5 KB" or "95 MB"."""
    for unit, unit_bytes in _SIZE_UNITS.items():
        amount = byte_count / unit_bytes
        if amount >= 1:
            return f"{round(amount, 1 if amount < 10 else None):g} {unit}"
    return count(int(byte_count), "byte")


def cost(dollars: float | None, partial: bool = False, unknown: str = "unknown") -> str:
    """Return the amount, followed by "+" if it is only a part of the true cost."""
    if dollars is None:
        return unknown
    rounds_to_nothing = 0 < dollars < 0.005
    amount = "<$0.01" if rounds_to_nothing else f"${dollars:,.2f}"
    return f"{amount}+" if partial else amount


def short_path(path: str) -> str:
    """Return the path with "~" for the home directory."""
    home = os.path.expanduser("~").rstrip("/")
    if home and f"{path}/".startswith(f"{home}/"):
        return "~" + path.removeprefix(home)
    return path


def project_name(cwd: str) -> str:
    """Return the directory's own name, whichever system's separators the path has."""
    _, _, name = cwd.replace("\\", "/").rstrip("/").rpartition("/")
    return name or cwd
