"""Replaces grok's prompt prose. Tags and opening words stay, because grokview reads them."""

import re

_SYSTEM_PROMPT = "You are Grok, and this stands in for your system prompt."
_INSTRUCTIONS = "A stand-in for the instructions."
# Of a reminder that begins in one of these ways, the first line stays.
_NEWS = ("Background task", "Monitor", "While you were idle", "A goal has been set")
_KEPT_WHOLE = ("<image_compression_notice>", "<image_dropped_notice>")

_REMINDER = re.compile(r"<system-reminder>(.*?)</system-reminder>", re.DOTALL)
_REPLACEMENTS = {
    r"\AYou are (Grok|a Grok Build subagent).*": _SYSTEM_PROMPT,
    r"\A(You are the Goal Plan Writer).*": rf"\1. {_INSTRUCTIONS}",
    r"\A(A background workflow stopped\.).*": rf"\1 {_INSTRUCTIONS}",
    r"<rules>.*</rules>": "<rules>\nA stand-in for the rules.\n</rules>",
    r"\A(The user sent a message.*</user_query>\n).*": rf"\1{_INSTRUCTIONS}",
}


def without_prose(value):
    """Return a JSON value with stand-ins in all of its strings."""
    if isinstance(value, dict):
        return {key: without_prose(part) for key, part in value.items()}
    if isinstance(value, list):
        return [without_prose(part) for part in value]
    if not isinstance(value, str):
        return value
    for pattern, stand_in in _REPLACEMENTS.items():
        value = re.sub(pattern, stand_in, value, flags=re.DOTALL)
    return _REMINDER.sub(_reminder_stand_in, value)


def _reminder_stand_in(match):
    text = match[1].strip()
    if text.startswith(_KEPT_WHOLE):
        return match[0]
    stand_in = "A stand-in for a reminder."
    if text.startswith(_NEWS):
        stand_in = f"{text.splitlines()[0]}\n\nA stand-in for the rest."
    return f"<system-reminder>\n{stand_in}\n</system-reminder>"
