"""Works out, for one file, what going back would write, and whether that is safe."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from grokview.store.travel.edits import Content
from grokview.store.travel.evidence import Evidence
from grokview.store.travel.walk import WalkBack
from grokview.store.travel.workspace import Workspace, read_content

Choice = Literal["keep", "merge", "overwrite"]

REASONS = {
    "modified_externally": "it changed after grok's last edit",
    "deleted_externally": "it was deleted after grok's last edit",
    "created_externally": "it was created after grok's last edit",
    "lossy_snapshot": "it was not UTF-8, so grok's snapshot of it is damaged",
    "no_snapshot": "grok edited it without a snapshot, and the log leaves doubt",
    "edited_between_prompts": "it was also changed between or during grok's turns",
    "outside_workspace": "it lies outside the session's directory",
    "not_a_regular_file": "it is a link, a directory or unreadable",
}


@dataclass(frozen=True)
class FileChange:
    path: str  # relative to the workspace
    reason: str | None  # why it is a conflict
    real_path: str = field(repr=False)
    current: Content = field(repr=False)
    outcomes: Mapping[Choice, Content] = field(repr=False)  # what each possible choice leaves

    @property
    def status(self) -> str:
        return "conflict" if self.reason else "clean"

    def choice_for(self, on_conflict: Choice) -> Choice:
        """What becomes of the file under a policy. One that cannot apply leaves it as it is."""
        wanted = on_conflict if self.reason else "overwrite"
        return wanted if wanted in self.outcomes else "keep"

    def action(self, choice: Choice) -> str:
        if self.reason or choice == "keep":
            return choice
        return "delete" if self.outcomes[choice] is None else "restore"


def plan_change(
    real_path: str, evidence: Evidence, workspace: Workspace, is_genuine: Callable[[bytes], bool]
) -> FileChange | None:
    events = evidence.events[real_path]
    name = events[0].name
    if not workspace.contains(real_path):
        return FileChange(name, "outside_workspace", real_path, None, {"keep": None})
    try:
        current = read_content(real_path)
    except OSError:
        return FileChange(name, "not_a_regular_file", real_path, None, {"keep": None})

    def a_command_wrote(start: float, end: float) -> bool:
        return any(start - 1 <= c.time <= end and c.likely_wrote(name) for c in evidence.commands)

    walk = WalkBack(current, is_genuine, a_command_wrote)
    walk.run(events)
    if not walk.touched:
        return None
    outcomes: dict[Choice, Content] = {"keep": current}
    if walk.known and walk.state is None and os.path.islink(workspace.spelled_here(name)):
        walk.reasons.add("not_a_regular_file")  # its target would go, which may be the user's
        walk.mergeable = False
    if walk.known:
        outcomes["overwrite"] = walk.state
    reason = next((reason for reason in REASONS if reason in walk.reasons), None)
    if reason and walk.mergeable:
        outcomes["merge"] = walk.merged
    return FileChange(name, reason, real_path, current, outcomes)
