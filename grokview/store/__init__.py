"""Reads and writes grok's session store. Only the names exported here are public."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grokview.store.api import Store, Transcript
    from grokview.store.chat.models import (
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
    from grokview.store.doctor import Finding
    from grokview.store.entries import Entry
    from grokview.store.errors import RefusedError, StalePlanError, StoreError, UsageError
    from grokview.store.search.ranking import Hit
    from grokview.store.session import Session
    from grokview.store.travel.changes import FileChange, OtherChange
    from grokview.store.travel.fork import Fork
    from grokview.store.travel.rewind import RewindPlan
    from grokview.store.travel.undo import UndoPlan
    from grokview.store.writer.actor import ChatState
    from grokview.store.writer.recording import Recording

__all__ = [
    "AssistantItem",
    "BackendToolCallItem",
    "Call",
    "ChatItem",
    "ChatState",
    "Entry",
    "FileChange",
    "Finding",
    "Fork",
    "Hit",
    "OtherChange",
    "ReasoningItem",
    "Recording",
    "RefusedError",
    "RewindPlan",
    "Session",
    "Snapshot",
    "StalePlanError",
    "Store",
    "StoreError",
    "SystemItem",
    "ToolResultItem",
    "Transcript",
    "UndoPlan",
    "UsageError",
    "UserItem",
]

# Loaded on first use, so that `list` and `search` never pay for pydantic. The lightest come first.
_MODULES = (
    *("errors", "session", "api", "entries", "search.ranking", "travel.changes", "travel.rewind"),
    *("travel.undo", "travel.fork", "doctor", "chat.models", "writer.actor", "writer.recording"),
)


def __getattr__(name: str) -> object:
    for module in _MODULES if name in __all__ else ():
        if (found := vars(import_module(f"{__name__}.{module}")).get(name)) is not None:
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
