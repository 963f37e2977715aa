"""Reads each of grok's edit tools' calls as edits of files."""

import os
from dataclasses import dataclass, replace
from typing import Literal

import msgspec

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.disk.values import as_dict, as_str
from grokview.store.model.entries import Diff, Placement
from grokview.store.model.evidence import Creation, Edit, Fragment, Move
from grokview.store.model.workspace import Workspace
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.tools.table import tool_named

# replace: `old` and `new` are pieces of the file. write: they are the whole of it.
# arrive: a file that was not there, and whose text is not recorded.
Action = Literal["replace", "write", "create", "arrive", "delete", "unknown"]


@dataclass(frozen=True, slots=True)
class LoggedEdit:
    """Forks store these, so a field's name and meaning are part of a format."""

    call: str  # the call's id and time, which together are the same in every fork
    path: str
    action: Action
    started: float
    time: float
    old: str | None = None  # None where the log does not have it
    new: str = ""
    named_path: str = ""  # as the call spelled it
    part: int | None = None  # which of its call's files this is, if there are several
    placements: tuple[Placement, ...] = ()
    creation: Creation | None = None
    evens_line_ends: bool = False
    takes_snapshots: bool = True
    is_finished: bool = True
    # These are set only for an edit that another tool made.
    is_hunk: bool = False
    is_blind: bool = False
    move: Move | None = None
    id_in_origin: str = ""

    @property
    def id(self) -> str:
        if self.id_in_origin:
            return self.id_in_origin
        return self.call if self.part is None else f"{self.call}#{self.part}"

    def path_in(self, workspace: Workspace) -> str:
        """Return the path that grok wrote, or the one that it named if the workspace has moved."""
        named = os.path.normpath(self.named_path)
        is_same_file = self.path.endswith("/" + named.removeprefix("../"))
        has_moved = is_same_file and not workspace.contains(workspace.resolve(self.path))
        return named if has_moved else self.path

    def as_edit(self, prompt_index: int | None) -> Edit:
        edit = Edit(
            self.time,
            started=self.started,
            is_confirmed=self.is_finished,
            is_blind=self.is_blind,
            move=self.move,
            prompt_index=prompt_index,
            id=self.id,
            call_id=self.call.rpartition("@")[0],
        )
        before = None if self.old is None else FileState(self.old.encode(), may_be_lossy=True)
        after = FileState(self.new.encode())
        match self.action:
            case "replace":
                fragment = Fragment(
                    self.old or "", self.new, self.placements, self.evens_line_ends, self.is_hunk
                )
                return replace(edit, fragment=fragment)
            case "write":
                return replace(edit, before=before, after=after)
            case "create":
                return replace(edit, before=ABSENT, after=after, creation=self.creation)
            case "arrive":
                return replace(edit, before=ABSENT, creation=self.creation)
            case "delete":
                return replace(edit, before=before, after=ABSENT)
            case "unknown":
                return edit


def edits_of(entries: list[GrokEntry]) -> list[LoggedEdit]:
    """Return the edits in the order in which they reached the disk."""
    calls = [(entry, entry.tool) for entry in entries if entry.tool]
    calls.sort(key=lambda pair: (not pair[1].finished_at, pair[1].finished_at))
    return [edit for entry, call in calls for edit in _edits_of_call(entry, call)]


def imported_edits(stored: list[object], shown: list[LoggedEdit]) -> list[LoggedEdit]:
    """Return the edits of a turn that another tool ran. Its calls' diffs prove nothing."""
    try:
        return msgspec.convert(stored, list[LoggedEdit])
    except msgspec.ValidationError:
        return [replace(edit, action="unknown") for edit in shown]


def _edits_of_call(entry: GrokEntry, call: GrokCall) -> list[LoggedEdit]:
    if call.status == "failed" or not (call.diffs or tool_named(call.name).editing.silent_action):
        return []
    blank = LoggedEdit(
        call=f"{call.id}@{entry.time_ms}",
        path="",
        action="unknown",
        started=entry.time_ms / 1000,
        time=(call.finished_ms or entry.time_ms) / 1000,
        is_finished=call.status == "completed",
    )
    if not call.diffs:
        return _silent_edits(blank, call)
    named_path = call.paths[0] if len(call.paths) == len(call.diffs) == 1 else ""
    edits = []
    for diff in call.diffs:
        if diff.moved_from:
            edits.append(replace(blank, path=diff.moved_from, action="delete", old=diff.old))
            diff = diff._replace(creates=True)
        placed = replace(blank, path=diff.path or named_path, named_path=named_path)
        edits.append(_diff_edit(placed, call, diff))
    if len(edits) == 1:
        return edits
    return [replace(edit, part=part) for part, edit in enumerate(edits)]


def _diff_edit(blank: LoggedEdit, call: GrokCall, diff: Diff) -> LoggedEdit:
    tool = tool_named(call.name).editing
    edit = replace(blank, old=diff.old, new=diff.new, takes_snapshots=tool.takes_snapshots)
    if diff.deletes:
        return replace(edit, action="delete")
    if diff.whole_file:  # the log is explicit about whether the file was there
        creation = tool.blank_old_text if tool.adds_over_files else None
        return replace(edit, action="create" if diff.creates else "write", creation=creation)
    if diff.old and not tool.logs_whole_file:
        placed = replace(edit, action="replace", placements=diff.placements)
        return replace(placed, evens_line_ends=tool.evens_line_ends)
    if not edit.is_finished:
        return replace(edit, action="write", old=None)  # the tool had not read the file yet
    was_empty = tool.blank_old_text is None and "has been created" not in (call.result or "")[-60:]
    if diff.old or was_empty:
        return replace(edit, action="write")
    return replace(edit, action="create", creation=tool.blank_old_text)


def _silent_edits(blank: LoggedEdit, call: GrokCall) -> list[LoggedEdit]:
    tool = tool_named(call.name)
    action = tool.editing.silent_action
    path = as_str(as_dict(call.arguments).get(tool.subject[0]))
    # These tools count as completed even when their result is an error.
    if not action or not path or (call.result or "").startswith("Error"):
        return []
    return [replace(blank, path=path, action=action, takes_snapshots=False)]
