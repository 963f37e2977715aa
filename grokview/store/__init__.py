"""Reads and writes grok's session store. Only the names exported here are public."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow the hook by a sixth
if TYPE_CHECKING:
    from grokview.store.api import Store
    from grokview.store.model.blame import BlamedLine
    from grokview.store.model.changes import FileChange, OtherChange
    from grokview.store.model.conversation import Transcript
    from grokview.store.model.diffs import Changes, FileDiff
    from grokview.store.model.entries import Entry
    from grokview.store.model.errors import RefusedError, StalePlanError, StoreError, UsageError
    from grokview.store.model.search import Hit
    from grokview.store.model.session import Session
    from grokview.store.model.spending import UsageReport, UsageRow
    from grokview.store.model.status import Status
    from grokview.store.model.trash import Trashed
    from grokview.store.operations.doctor import Finding
    from grokview.store.operations.fork import Fork
    from grokview.store.operations.revert import RevertPlan
    from grokview.store.operations.rewind import RewindPlan
    from grokview.store.operations.undo import UndoPlan
    from grokview.store.sources.grok.writer.actor import ChatState
    from grokview.store.sources.grok.writer.models import (
        AssistantItem,
        BackendToolCallItem,
        Call,
        ChatItem,
        ReasoningItem,
        Snapshot,
        SystemItem,
        ToolResultItem,
        UserItem,
    )
    from grokview.store.sources.grok.writer.recording import Recording

__all__ = [
    "AssistantItem",
    "BackendToolCallItem",
    "BlamedLine",
    "Call",
    "Changes",
    "ChatItem",
    "ChatState",
    "Entry",
    "FileChange",
    "FileDiff",
    "Finding",
    "Fork",
    "Hit",
    "OtherChange",
    "ReasoningItem",
    "Recording",
    "RefusedError",
    "RevertPlan",
    "RewindPlan",
    "Session",
    "Snapshot",
    "StalePlanError",
    "Status",
    "Store",
    "StoreError",
    "SystemItem",
    "ToolResultItem",
    "Transcript",
    "Trashed",
    "UndoPlan",
    "UsageError",
    "UsageReport",
    "UsageRow",
    "UserItem",
]

# Each is loaded on first use, so that `list` and `search` never pay for pydantic.
_NAMES_BY_MODULE = {
    "api": ("Store",),
    "model.blame": ("BlamedLine",),
    "model.conversation": ("Transcript",),
    "model.changes": ("FileChange", "OtherChange"),
    "model.diffs": ("Changes", "FileDiff"),
    "model.entries": ("Entry",),
    "model.errors": ("RefusedError", "StalePlanError", "StoreError", "UsageError"),
    "model.search": ("Hit",),
    "model.session": ("Session",),
    "model.spending": ("UsageReport", "UsageRow"),
    "model.status": ("Status",),
    "model.trash": ("Trashed",),
    "operations.doctor": ("Finding",),
    "operations.fork": ("Fork",),
    "operations.revert": ("RevertPlan",),
    "operations.rewind": ("RewindPlan",),
    "operations.undo": ("UndoPlan",),
    "sources.grok.writer.actor": ("ChatState",),
    "sources.grok.writer.models": (
        "AssistantItem",
        "BackendToolCallItem",
        "Call",
        "ChatItem",
        "ReasoningItem",
        "Snapshot",
        "SystemItem",
        "ToolResultItem",
        "UserItem",
    ),
    "sources.grok.writer.recording": ("Recording",),
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
