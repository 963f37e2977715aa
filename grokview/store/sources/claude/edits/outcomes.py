"""What each of Claude Code's editing tools made of a file, going by its call and its result.

Texts here are as the tools read them, with a line feed for each CRLF.
"""

from collections.abc import Callable
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dicts, as_str, encodable
from grokview.store.model.evidence import Fragment
from grokview.store.sources.claude.edits.patches import (
    Patch,
    applied,
    as_fragments,
    has_true_indents,
    leads_to,
    read_patch,
    reversed_patch,
)

# Gives the file as it was last seen in the turn, which may be out of date.
LastSeen = Callable[[], str | None]


class Answered(NamedTuple):
    """A call that succeeded."""

    arguments: Json
    details: Json  # `toolUseResult`. A subagent's records may lack it
    said: str  # to the model


class Outcome(NamedTuple):
    """None is a text that is not known."""

    before: str | None = None
    after: str | None = None
    creates: bool = False
    fragments: tuple[Fragment, ...] = ()  # in place of the two texts
    written: str = ""  # a piece of the new text, whose place is not known


class _Replacement(NamedTuple):
    old: str
    new: str
    is_everywhere: bool


def of_edit(call: Answered, last_seen: LastSeen) -> Outcome:
    """Return that of an Edit or a MultiEdit."""
    replacements = _replacements(call)
    patch = read_patch(call.details.get("structuredPatch"))
    recorded = _text(call.details, "originalFile") or _text(call.details, "originalFileContents")
    if not replacements:
        return Outcome(recorded)
    if not replacements[0].old and not recorded:
        return Outcome(after=_replaced("", replacements, patch), creates=True)
    before = recorded or last_seen()
    after = None if before is None else _replaced(before, replacements, patch)
    if after is not None or recorded:
        return Outcome(before, after)
    if patch and has_true_indents(patch, _all_text(replacements)):
        return Outcome(fragments=tuple(as_fragments(patch)))
    pieces = (Fragment(one.old, one.new, evens_line_ends=True) for one in replacements)
    return Outcome(fragments=tuple(pieces))


def of_write(call: Answered, last_seen: LastSeen) -> Outcome:
    after = _text(call.details, "content")
    if after is None:
        after = _text(call.arguments, "content")
    if call.details.get("type") == "create" or call.said.startswith("File created"):
        return Outcome(after=after, creates=True)
    recorded = _text(call.details, "originalFile")
    if recorded is not None or after is None:
        return Outcome(recorded, after)
    # The tool refuses to write a file that has changed since it was read.
    before = last_seen()
    patch = read_patch(call.details.get("structuredPatch"))
    if patch and (before is None or not leads_to(patch, before, after)):
        before = applied(reversed_patch(patch), after) if has_true_indents(patch, after) else None
    return Outcome(before, after)


def of_notebook_edit(call: Answered, _last_seen: LastSeen) -> Outcome:
    before = _text(call.details, "original_file")
    after = _text(call.details, "updated_file")
    if before and after:
        return Outcome(before, after)
    return Outcome(written=_text(call.arguments, "new_source") or "")


def _text(fields: Json, name: str) -> str | None:
    value = fields.get(name)
    return encodable(value) if isinstance(value, str) else None


def _replacements(call: Answered) -> list[_Replacement]:
    """The result has them as they were made, which the user may have had a part in."""
    old = _text(call.details, "oldString")
    new = _text(call.details, "newString")
    if old is not None and new is not None:
        is_everywhere = call.details.get("replaceAll") or call.arguments.get("replace_all")
        return [_Replacement(old, new, bool(is_everywhere))]
    edits = as_dicts(call.details.get("edits") or call.arguments.get("edits")) or [call.arguments]
    return [
        _Replacement(
            encodable(as_str(edit.get("old_string"))),
            encodable(as_str(edit.get("new_string"))),
            bool(edit.get("replace_all")),
        )
        for edit in edits
        if "new_string" in edit
    ]


def _all_text(replacements: list[_Replacement]) -> str:
    return "".join(one.old + one.new for one in replacements)


def _replaced(before: str, replacements: list[_Replacement], patch: Patch) -> str | None:
    """Return the text after the replacements, if the patch bears that out."""
    for takes_line_feed in (True, False):
        after = _after_each(before, replacements, takes_line_feed)
        if after is not None and (not patch or leads_to(patch, before, after)):
            return after
    # The tool changed what it was given, as it does to match a file's curly quotes.
    has_tabs = "\t" in before or "\t" in _all_text(replacements)
    return applied(patch, before) if patch and not has_tabs else None


def _after_each(text: str, replacements: list[_Replacement], takes_line_feed: bool) -> str | None:
    """With `takes_line_feed`, removing the end of a line removes its line feed too."""
    for old, new, is_everywhere in replacements:
        if takes_line_feed and not new and not old.endswith("\n") and f"{old}\n" in text:
            old += "\n"
        if old not in text:
            return None
        text = text.replace(old, new, -1 if is_everywhere else 1) if old else new
    return text
