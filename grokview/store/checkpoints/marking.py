"""Writes the rows of roots and marks."""

import os
import sqlite3

from grokview.store.checkpoints.events import Event
from grokview.store.checkpoints.git_files import head_commit


class Root:
    """A workspace in one database. It is added if it is new."""

    def __init__(self, database: sqlite3.Connection, path: str, now: float) -> None:
        self._database = database
        self._path = path
        self._now = now
        query = "SELECT id, is_settled FROM roots WHERE path = ?"
        key = os.fsencode(path)
        found = database.execute(query, (key,)).fetchone()
        if found is None:
            database.execute(
                "INSERT OR IGNORE INTO roots (path, used_at) VALUES (?, ?)", (key, now)
            )
            database.commit()
            found = database.execute(query, (key,)).fetchone()
        if found is None:
            raise sqlite3.DatabaseError("a row has gone missing")
        self.id: int = found[0]
        self.is_settled = bool(found[1])  # its last scan came to an end

    def last_mark(self) -> object:
        query = "SELECT number FROM marks WHERE root = ? ORDER BY number DESC LIMIT 1"
        return self._database.execute(query, (self.id,)).fetchone()

    def touch(self) -> None:
        """Keep pruning from taking a root that has no marks yet."""
        self._database.execute("UPDATE roots SET used_at = ? WHERE id = ?", (self._now, self.id))

    def mark(self, event: Event, is_whole: bool) -> None:
        position, tree_checksum = self._database.execute(
            """SELECT (SELECT coalesce(max(position), 0) FROM changes),
                      (SELECT tree_checksum FROM roots WHERE id = ?)""",
            (self.id,),
        ).fetchone()
        self._database.execute(
            """INSERT INTO marks VALUES (NULL, :root, :position, :tree_checksum, :kind,
                   :session_id, :is_subagent, :prompt_id, :tool_use_id, :tool, :time, :sent_at,
                   :duration_ms, :started_task, :running_tasks, :head)""",
            {
                **vars(event),
                "root": self.id,
                "position": position if is_whole else None,
                "tree_checksum": tree_checksum,
                "time": self._now,
                "running_tasks": "\n".join(event.running_tasks),
                "head": head_commit(self._path),
            },
        )
