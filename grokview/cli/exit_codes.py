"""The codes that grokview exits with."""

from grokview.store.model.errors import RefusedError, StoreError, UsageError

DONE = 0
FAILED = 1
MISUSED = 2
REFUSED = 3
# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def of_error(error: StoreError) -> int:
    if isinstance(error, RefusedError):
        return REFUSED
    if isinstance(error, UsageError):
        return MISUSED
    return FAILED
