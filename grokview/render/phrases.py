"""Numbers, times and paths as people like to read them."""

import os
import time

_AGES = ((365 * 86400, "y"), (30 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "m"))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def age(moment: float) -> str:
    elapsed = time.time() - moment
    return next((f"{int(elapsed // s)}{unit}" for s, unit in _AGES if elapsed >= s), "now")


def clock(time_ms: int) -> str:
    if not time_ms:
        return ""
    moment = time.localtime(time_ms / 1000)
    today = moment[:3] == time.localtime(time.time())[:3]
    return time.strftime("%H:%M" if today else "%b %d %H:%M", moment)


def date_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def tokens(number: int) -> str:
    if number < 1000:
        return str(number)
    if number < 9950:
        return f"{number / 1000:.1f}k"
    return f"{number / 1000:.0f}k" if number < 999_500 else f"{number / 1e6:.1f}M"


def cost(dollars: float | None, partial: bool = False, unknown: str = "unknown") -> str:
    if dollars is None:
        return unknown
    amount = "<$0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}"
    return amount + "+" * partial


def short_path(path: str) -> str:
    home = os.path.expanduser("~").rstrip("/")
    return "~" + path[len(home) :] if home and f"{path}/".startswith(f"{home}/") else path


def project_name(cwd: str) -> str:
    return cwd.replace("\\", "/").rstrip("/").rpartition("/")[2] or cwd
