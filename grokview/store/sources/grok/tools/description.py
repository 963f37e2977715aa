"""The columns of the table of tools."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from grokview.store.disk.values import Json, as_str, leaves
from grokview.store.model.entries import ToolKind
from grokview.store.model.status import Need

if TYPE_CHECKING:
    from grokview.store.model.evidence import Creation


class Ending(NamedTuple):
    """What the log has of a call's result."""

    raw: Json  # its `rawOutput`
    shown: str  # the text of its content blocks
    arguments: Json


# Returns the text that the model got, word for word, or None if that cannot be told.
Wording = Callable[[Ending], str | None]


class Result(NamedTuple):
    type: str  # of `rawOutput`. Tools that share a type share its `Result`
    wording: Wording


class Editing(NamedTuple):
    """How to read a tool's records as edits of files."""

    logs_whole_file: bool = False
    blank_old_text: "Creation | None" = "unchecked"  # None: the result says if the file is new
    adds_over_files: bool = False  # a file that it logs as added may have been there
    evens_line_ends: bool = False
    takes_snapshots: bool = True
    silent_action: Literal["delete", "unknown"] | None = None  # done to its subject, with no diff


class Tool(NamedTuple):
    kind: ToolKind
    verb: str
    subject: tuple[str, ...] = ()  # the arguments that may follow the verb; the first present does
    results: tuple[Result, ...] = ()  # besides plain text and errors, which any tool may give
    editing: Editing = Editing()
    subject_pattern: str = ""  # finds the subjects within that argument
    need: Need | None = None  # what the call waits for the user to give

    def title(self, arguments: object) -> str:
        """Return the verb and its subject, or "" if the arguments lack the subject."""
        if not self.subject:
            return self.verb
        subject = self.subject_in(arguments)
        return f"{self.verb} `{subject}`" if subject else ""

    def path_in(self, arguments: object) -> str:
        """Return the one file that a call reads or edits, or "" if it is not such a call."""
        is_of_one_file = self.kind in ("read", "edit") and not self.subject_pattern
        return self.subject_in(arguments) if is_of_one_file else ""

    def subject_in(self, arguments: object) -> str:
        if not isinstance(arguments, dict):
            return ""
        for name in self.subject:
            value = arguments.get(name)
            if value and self.subject_pattern:
                return ", ".join(re.findall(self.subject_pattern, as_str(value)))
            if value:
                return as_str(value) or _listed(value)
        return ""


def _listed(value: object) -> str:
    """Return a list of ids or of questions as one text."""
    texts = [as_str(text) for name, text in leaves(value) if name in ("", "question", "prompt")]
    return ", ".join(filter(None, texts))
