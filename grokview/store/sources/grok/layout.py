"""The names of grok's files."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from grokview.store.model.errors import describe

SUMMARY = "summary.json"
LOG = "updates.jsonl"
CHAT = "chat_history.jsonl"
POINTS = "rewind_points.jsonl"
EVENTS = "events.jsonl"
FORK_STATUS = "fork_status.json"
RESUME_STATUS = "resume_status.json"  # what was still running when the user quit
SIGNALS = "signals.json"
TOOL_DEFINITIONS = "tool_definitions.json"
USAGE = "usage.json"
SYSTEM_PROMPT = "system_prompt.txt"
COMPACTION_FILES = "compaction_checkpoints"
REQUESTS = "compaction_requests"
SEGMENTS = "compaction"
SEGMENT_INDEX = "INDEX.md"  # among the segments
BEQUESTS = ".grokview-bequests-1"  # under `sessions/`; the number is our format's version
GROUP_CWD = ".cwd"
OWN_HOOK_NAME = "grokview-checkpoints"  # of our file in `hooks/`, and so of its runs in the log

_LONGEST_NAME = 255
_SLUG_LENGTH = 40
_HASH_LENGTH = 16


def group_name(cwd: str) -> str:
    """Return the name of the directory, under `sessions/`, of the sessions that ran in `cwd`."""
    encoded = quote(cwd, safe="", errors="surrogateescape")
    if len(encoded) <= _LONGEST_NAME:
        return encoded
    from blake3 import blake3

    slug = re.sub("[^a-z0-9]+", "-", Path(cwd).name.lower()).strip("-")
    slug = slug[:_SLUG_LENGTH] or "workspace"
    digest = blake3(cwd.encode(errors="surrogateescape")).hexdigest()
    return f"{slug}-{digest[:_HASH_LENGTH]}"


def group_cwd(group: Path) -> str:
    """Return the directory that a group's sessions ran in. A hashed name has it in a file."""
    if "%" not in group.name:
        try:
            return (group / GROUP_CWD).read_text("utf-8-sig", "replace").strip("\r\n")
        except OSError:
            pass
    return unquote(group.name)


def subdirectories(directory: str, warnings: list[str]) -> list[str]:
    """Return the paths of those that are not hidden. Add a warning if it cannot be read."""
    try:
        with os.scandir(directory) as found:
            return [child.path for child in found if child.name[0] != "." and child.is_dir()]
    except FileNotFoundError:
        return []
    except OSError as error:
        warnings.append(f"Cannot read {describe(error)}.")
        return []
