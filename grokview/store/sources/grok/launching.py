"""grok's command lines for starting and resuming, and the flags that grok refuses."""

import os

from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.ids import checked_id, require_uuid
from grokview.store.model.launch import DirectoryGoneError, Launch, ResumeRequest
from grokview.store.model.session import Session

_SANDBOX_ALIASES = {"readonly": "read-only", "none": "off"}
_NO_OPTIONS = ResumeRequest()


def checked_request(request: ResumeRequest) -> ResumeRequest:
    """Return the request with its id in the usual spelling, or refuse what grok refuses."""
    if request.most_recent and request.target:
        raise UsageError("Give a session or -c (the most recent one), not both.")
    if request.fork and request.worktree:
        raise UsageError(
            "--fork-session cannot go with --worktree. `grokview fork --worktree` does both."
        )
    if request.fork and not request.resumes:
        raise UsageError("--fork-session needs something to fork: give a session, or -c.")
    if request.resumes and request.new_id is not None and not request.fork:
        raise UsageError("-s names a new session. To resume under a new id, add --fork-session.")
    if request.sandbox and request.sandbox.startswith("-"):
        raise UsageError(f"{request.sandbox!r} cannot be a sandbox profile. Try read-only or off.")
    if request.new_id is None:
        return request
    return request._replace(new_id=require_uuid(request.new_id))


def new_launch(directory: str, request: ResumeRequest) -> Launch:
    sandbox = ["--sandbox", request.sandbox] if request.sandbox else []
    return Launch(directory, ["grok", *sandbox, *_new_session_options(request)])


def resume_launch(session: Session, request: ResumeRequest = _NO_OPTIONS) -> Launch:
    """Return the command that resumes a session, or raise why grok could not."""
    argv = ["grok", "--resume", checked_id(session.id)]
    if not session.directory.is_dir():
        raise StoreError(f"The session {session.id} has been deleted.")
    if session.problem:
        raise StoreError(session.problem)
    argv += _sandbox_options(session, request.sandbox)
    if not os.path.isabs(session.cwd) or not os.path.isdir(session.cwd):
        raise DirectoryGoneError(session)
    if request.fork:
        argv.append("--fork-session")
    return Launch(session.cwd, [*argv, *_new_session_options(request)], session)


def _sandbox_options(session: Session, wanted: str | None) -> list[str]:
    """Return the flags for the wanted sandbox. grok refuses to change one that a session has."""
    if not wanted:
        return []
    if not session.sandbox:
        return ["--sandbox", wanted]
    if _profile(wanted) != _profile(session.sandbox):
        raise StoreError(
            f"The session runs in the sandbox {session.sandbox!r}, and grok will not change that "
            f"to {wanted!r}. Leave out --sandbox, or start a new session."
        )
    return []


def _new_session_options(request: ResumeRequest) -> list[str]:
    options = ["--session-id", request.new_id] if request.new_id else []
    if request.worktree:
        options.append("--worktree")  # last, since it takes an optional value
    return options


def _profile(name: str) -> str:
    return _SANDBOX_ALIASES.get(name, name)
