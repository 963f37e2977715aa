"""The names of grok's files."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

SUMMARY = "summary.json"
LOG = "updates.jsonl"
CHAT = "chat_history.jsonl"
POINTS = "rewind_points.jsonl"
EVENTS = "events.jsonl"
FORK_STATUS = "fork_status.json"
USAGE = "usage.json"
CHECKPOINTS = "compaction_checkpoints"
REQUESTS = "compaction_requests"
SEGMENTS = "compaction"
GROUP_CWD = ".cwd"

_LONGEST_NAME = 255


def group_name(cwd: str) -> str:
    """The directory, under `sessions/`, of the sessions that ran in `cwd`."""
    encoded = quote(cwd, safe="", errors="surrogateescape")
    if len(encoded) <= _LONGEST_NAME:
        return encoded
    from blake3 import blake3

    slug = re.sub("[^a-z0-9]+", "-", Path(cwd).name.lower()).strip("-")[:40] or "workspace"
    return f"{slug}-{blake3(cwd.encode(errors='surrogateescape')).hexdigest()[:16]}"


def group_cwd(group: Path) -> str:
    if "%" not in group.name:
        try:
            return (group / GROUP_CWD).read_text("utf-8-sig", "replace").strip("\r\n")
        except OSError:
            pass
    return unquote(group.name)


def is_plain_id(text: str) -> bool:
    """Whether an id from a file is safe as a file name and as a program's argument."""
    return re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,127}", text) is not None


def as_uuid(text: str) -> str | None:
    """The usual spelling of a UUID that is written in any way that grok accepts."""
    bare = text.lower().removeprefix("urn:uuid:")
    if bare.startswith("{") and bare.endswith("}"):
        bare = bare[1:-1]
    if not re.fullmatch(r"[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", bare):
        return None
    digits = bare.replace("-", "")
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))
