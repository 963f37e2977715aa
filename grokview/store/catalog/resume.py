"""From `resume`'s flags to an intent, and from an intent to a command line for grok."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from grokview.store.catalog.listing import sessions_with_id
from grokview.store.catalog.lookup import find_session, most_recent
from grokview.store.catalog.project import Project
from grokview.store.errors import StoreError, UsageError
from grokview.store.layout import as_uuid, is_plain_id
from grokview.store.session import Session

_SANDBOX_ALIASES = {"readonly": "read-only", "none": "off"}
_OWN_COMMANDS = {
    "claude": ("claude", "--resume"),
    "codex": ("codex", "resume"),
    "cursor": ("cursor-agent", "--resume"),
}


class Intent(NamedTuple):
    action: Literal["new", "resume", "fork"]
    target: str | None = None  # None is the most recent session
    new_id: str | None = None
    worktree: bool = False
    sandbox: str | None = None


class Launch(NamedTuple):
    cwd: str
    argv: list[str]
    session: Session | None = None  # the one of grok's that it goes on from


class DirectoryGoneError(StoreError):
    def __init__(self, session: Session) -> None:
        super().__init__(
            f"The session's directory, {session.cwd}, is not on this machine. To go on in the "
            f"current one, fork it: grokview fork {session.id} --here"
        )
        self.session = session


def read_intent(
    target: str | None = None,
    *,
    most_recent: bool = False,
    fork: bool = False,
    new_id: str | None = None,
    worktree: bool = False,
    sandbox: str | None = None,
) -> Intent:
    """Refuses what grok refuses. It looks at nothing but its arguments."""
    resuming = most_recent or target is not None
    if most_recent and target:
        raise UsageError("Give a session or -c (the most recent one), not both.")
    if fork and worktree:
        raise UsageError(
            "--fork-session cannot go with --worktree. `grokview fork --worktree` does both."
        )
    if fork and not resuming:
        raise UsageError("--fork-session needs something to fork: give a session, or -c.")
    if resuming and new_id is not None and not fork:
        raise UsageError("-s names a new session. To resume under a new id, add --fork-session.")
    if sandbox and sandbox.startswith("-"):
        raise UsageError(f"{sandbox!r} cannot be a sandbox profile. Try read-only or off.")
    action: Literal["new", "resume", "fork"] = "fork" if fork else "resume" if resuming else "new"
    checked_id = None if new_id is None else require_uuid(new_id)
    return Intent(action, target or None, checked_id, worktree, sandbox or None)


def require_uuid(text: str) -> str:
    if uuid := as_uuid(text):
        return uuid
    raise UsageError(f"{text!r} is not a UUID. Leave the id out, and one is made for you.")


def require_unused(root: Path, session_id: str) -> None:
    if sessions_with_id(root, session_id):
        raise StoreError(f"There is already a session {session_id}. Choose another id.")


def resolve(intent: Intent, root: Path, project: Project) -> Launch:
    if intent.new_id:
        require_unused(root, intent.new_id)
    if intent.action == "new":
        sandbox = ["--sandbox", intent.sandbox] if intent.sandbox else []
        return Launch(project.directory, ["grok", *sandbox, *_new_session_options(intent)])
    if intent.target:
        return resume_session(find_session(root, intent.target, project), intent)
    return resume_session(most_recent(root, project), intent)


def resume_session(session: Session, intent: Intent | None = None) -> Launch:
    intent = intent or Intent("resume")
    argv = ["grok", "--resume", _checked_id(session)]
    if not session.directory.is_dir():
        raise StoreError(f"The session {session.id} has been deleted.")
    if session.problem:
        raise StoreError(session.problem)
    if intent.sandbox and not session.sandbox:
        argv += ["--sandbox", intent.sandbox]
    elif intent.sandbox and _profile(intent.sandbox) != _profile(session.sandbox):
        raise StoreError(
            f"The session runs in the sandbox {session.sandbox!r}, and grok will not change that "
            f"to {intent.sandbox!r}. Leave out --sandbox, or start a new session."
        )
    if not os.path.isabs(session.cwd) or not os.path.isdir(session.cwd):
        raise DirectoryGoneError(session)
    if intent.action == "fork":
        argv.append("--fork-session")
    return Launch(session.cwd, [*argv, *_new_session_options(intent)], session)


def hand_over(session: Session, home: Path, project: Project) -> Launch:
    """The way to go on with any row of the picker: in grok if possible, else in its own tool."""
    if session.source == "grok":
        return resume_session(session)
    session_id = _checked_id(session)
    if session.source == "remote":
        return Launch(project.directory, ["grok", "--resume", session_id])
    if session.cwd and not os.path.isdir(session.cwd):
        raise StoreError(f"The session's directory, {session.cwd}, has gone. Restore it first.")
    cwd, skill = session.cwd or project.directory, f"resume-{session.source}"
    if any((home / place / skill / "SKILL.md").is_file() for place in ("bundled/skills", "skills")):
        return Launch(cwd, ["grok", f"/{skill} {session_id}"])
    if session.kind == "desktop":
        raise StoreError(
            f"grok's {skill} skill is not installed, and Cursor's desktop app has no resume "
            "command. Open the chat in Cursor."
        )
    return Launch(cwd, [*_OWN_COMMANDS[session.source], session_id])


def _new_session_options(intent: Intent) -> list[str]:
    named = ["--session-id", intent.new_id] if intent.new_id else []
    return named + ["--worktree"] * intent.worktree  # last, since it takes an optional value


def _profile(name: str) -> str:
    return _SANDBOX_ALIASES.get(name, name)


def _checked_id(session: Session) -> str:
    if not is_plain_id(session.id):
        raise StoreError(
            f"{session.id!r} is not a safe id to give to a program. Fork the session instead."
        )
    return session.id
