"""Failures that are the user's to act on. They are defined in `disk`, which raises them too."""

from grokview.store.disk.errors import (
    RefusedError,
    StalePlanError,
    StoreError,
    UsageError,
    describe,
)

__all__ = ["RefusedError", "StalePlanError", "StoreError", "UsageError", "describe"]
