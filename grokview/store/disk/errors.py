"""Failures that are the user's to act on. Each message names a cause and a next step."""


class StoreError(Exception):
    """The work failed, and nothing was lost."""


class UsageError(StoreError):
    """The request makes no sense as given."""


class RefusedError(StoreError):
    """The work would not be safe, so nothing was written."""


class StalePlanError(RefusedError):
    """A file or the session changed after the plan was made."""


def describe(error: OSError) -> str:
    reason = error.strerror or str(error)
    return f"{error.filename}: {reason}" if error.filename else reason
