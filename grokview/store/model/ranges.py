"""A range of prompts, as people type one."""

import re

from grokview.store.model.errors import UsageError


def prompt_range(text: str) -> tuple[int, int]:
    """Return the first and the last prompt of `N` or `N..M`."""
    match = re.fullmatch(r"([0-9]{1,9})(?:\.\.([0-9]{1,9}))?", text.strip())
    if match is None:
        raise UsageError(f"{text!r} is neither a prompt's number, like 3, nor a range, like 3..5")
    first = int(match[1])
    last = int(match[2] or first)
    if last < first:
        raise UsageError(f"{text!r} runs backwards. Write {last}..{first}")
    return first, last
