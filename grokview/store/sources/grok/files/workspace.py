"""The workspace of a grok session."""

from grokview.store.disk.values import as_str, read_object
from grokview.store.model.session import Session
from grokview.store.model.workspace import Workspace
from grokview.store.sources.grok.files.inherited import read_inherited
from grokview.store.sources.grok.layout import FORK_STATUS, SUMMARY

_OWN_FOLDERS = ("sessions", "worktrees", "memory")


def workspace_of(session: Session) -> Workspace:
    summary = read_object(session.directory / SUMMARY) or {}
    fork = read_object(session.directory / FORK_STATUS) or {}
    # A fork into another directory still speaks of those that it came from.
    former = [as_str(summary.get("prompt_display_cwd")), as_str(fork.get("source_cwd"))]
    former += read_inherited(session.directory).former_cwds
    home = session.directory.parents[2]
    return Workspace(
        session.cwd,
        former_cwds=[cwd for cwd in dict.fromkeys(former) if cwd and cwd != session.cwd],
        private=[str(home / folder) for folder in _OWN_FOLDERS],
    )
