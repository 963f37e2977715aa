"""Words for the values that the JSON and the library give as names."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grokview.store.model.changes import OtherChange, Reason
    from grokview.store.model.sent import SentState

BRIEF_REASONS: dict[Reason, str] = {
    "only_copy": "may be the only copy",
    "uncertain_author": "unsure who changed it",
    "modified_externally": "changed since",
    "deleted_externally": "deleted since",
    "created_externally": "created since",
    "lossy_snapshot": "may not be UTF-8",
    "too_large": "past the size limit",
    "no_snapshot": "earlier text unproven",
    "edited_between_prompts": "others changed it too",
    "outside_workspace": "outside the workspace",
    "not_a_regular_file": "not a plain file",
    "changed_later": "later prompts changed it",
    "other_end_of_rename": "its rename conflicts",
}
CHANGED_AGAIN = "it has changed again since"  # the reason of every conflict in an undo
SENT_STATES: dict[SentState, str] = {
    "whole": "",
    "pruned": "pruned",
    "trimmed": "would be trimmed",
    "filler": "would be filled in",
}


def what_happened(other: OtherChange) -> str:
    if other.has_vanished:
        return "vanished"
    return "changed" if other.restorable else "new or changed"


def in_words(name: str) -> str:
    """Return a name that we have no words for, such as a newer grok's status, as words."""
    return name.replace("_", " ")


def as_sentence(clause: str) -> str:
    """Return the clause with a capital and a full stop. grok's name keeps its small letter."""
    if clause.startswith("grok"):
        return f"{clause}."
    return f"{clause[:1].upper()}{clause[1:]}."
