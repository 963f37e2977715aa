"""Ties a subagent's session to its parent's."""

from grokview.store.clock import rfc3339
from grokview.store.disk import writing
from grokview.store.disk.values import encode_document
from grokview.store.session import Session
from grokview.store.writer.persistence import patch_summary
from grokview.store.writer.recording import Recording


def link_subagent(parent: Recording, child: Session, description: str, output: str) -> None:
    """Record that a finished session was a subagent of the parent's current turn."""
    patch_summary(child.directory, {"session_kind": "subagent"})
    names = {"subagent_id": child.id, "child_session_id": child.id}
    spawned = {
        **names,
        "parent_session_id": parent.session.id,
        "subagent_type": "general-purpose",
        "description": description,
    }
    folder = parent.session.directory / "subagents" / child.id
    writing.make_private_directory(folder)
    meta = {"prompt": description, "status": "completed", "started_at": rfc3339(child.created_at)}
    writing.replace(folder / "meta.json", encode_document(spawned | meta))
    parent.log({"sessionUpdate": "subagent_spawned", **spawned})
    parent.log(
        {"sessionUpdate": "subagent_finished", **names, "status": "completed", "output": output}
    )
