"""Reads the marks of a workspace, and what its paths held at each."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from grokview.store.checkpoints import blobs, layout, rows, stat_cache
from grokview.store.checkpoints.marks import DamagedCheckpointsError, Mark, PathChange, PathState
from grokview.store.checkpoints.reading import ReadOnlyDatabase
from grokview.store.checkpoints.rows import MARK_COLUMNS, STATE_COLUMNS, BadRowError
from grokview.store.disk.states import ABSENT, FileState
from grokview.store.model.progress import Progress, unreported

_MARKS = f"SELECT {MARK_COLUMNS} FROM marks CROSS JOIN roots ON roots.id = marks.root"
_PACKS_KEPT = 16
_PATHS_AT_ONCE = 2000  # a hook can write between two such batches


class Checkpoints:
    """Those of the repository that a workspace belongs to. Paths are from a mark's root.

    Every method raises `DamagedCheckpointsError` rather than give an answer that is in doubt.
    """

    def __init__(self, home: layout.StrPath, root: str) -> None:
        self.root = os.path.realpath(root)
        self._database = ReadOnlyDatabase(layout.database_file(home, self.root))
        self._packs: dict[object, bytes] = {}  # the one used last is last

    def close(self) -> None:
        self._database.close()

    def marks(self, root: str | None = None, start: int = 0) -> list[Mark]:
        """Return a root's marks in order, from the one whose number is `start`."""
        if not self._database.exists():
            return []
        with self._database.snapshot() as database:
            found = database.execute(
                f"{_MARKS} WHERE number >= ? AND roots.path = ? ORDER BY number",
                (start, os.fsencode(root or self.root)),
            )
            return [rows.mark_from(row) for row in found]

    def find(self, ids: Iterable[str]) -> list[Mark]:
        """Return the marks, of any root, of these calls and of these prompts' starts and ends."""
        if not self._database.exists():
            return []
        query = f"{_MARKS} WHERE coalesce(tool_use_id, prompt_id) = ?"
        with self._database.snapshot() as database:
            found = [
                rows.mark_from(row)
                for wanted in set(ids)
                for row in database.execute(query, (wanted.encode(errors="replace").decode(),))
            ]
        return sorted(found, key=lambda mark: mark.number)

    def versions(self) -> dict[str, str]:
        """Return, by session id, a text that changes when its marks are added or removed."""
        if not self._database.exists():
            return {}
        query = "SELECT session_id, count(position), count(), max(time) FROM marks GROUP BY 1"
        with self._database.snapshot() as database:
            return {row[0]: str(row[1:]) for row in database.execute(query)}

    def changes(
        self, earlier: Mark, later: Mark, progress: Progress = unreported
    ) -> list[PathChange]:
        """Return the paths that differ between two whole marks of one root, in order."""
        if earlier.root != later.root:
            raise ValueError("The marks are of two workspaces.")
        is_same_state = earlier.is_whole and earlier.position == later.position
        paths = [] if is_same_state else self._paths_written(earlier, later)
        changes = []
        for start in range(0, len(paths), _PATHS_AT_ONCE):
            progress(start / len(paths))
            with self._at(earlier, later) as (before, after):
                for path in paths[start : start + _PATHS_AT_ONCE]:
                    changes.append(PathChange(path, before.state(path), after.state(path)))
        difference = sum(change.after.checksum - change.before.checksum for change in changes)
        self._check_sum(earlier.tree_checksum + difference, later)
        return [change for change in changes if _differ(change.before, change.after)]

    def _check_sum(self, found: int, mark: Mark) -> None:
        """A row that has been lost would otherwise pass for a file that was absent."""
        with self._database.checking():
            if found != mark.tree_checksum:
                raise BadRowError("a checkpoint does not match its checksum")

    def _paths_written(self, earlier: Mark, later: Mark) -> list[str]:
        with self._at(earlier, later) as (before, after):
            low, high = sorted((before.position, after.position))
            found = before.database.execute(
                """SELECT path, name FROM changes CROSS JOIN folders ON folders.id = folder
                   WHERE position > ? AND position <= ? AND root = ?""",
                (low, high, before.root_id),
            )
            return sorted({rows.path_from(folder, name) for folder, name in found})

    def state(self, mark: Mark, path: str) -> PathState:
        if not rows.is_inside(os.fsencode(path)):
            return PathState("unknown")
        with self._at(mark) as (moment,):
            return moment.state(path)

    def tree(self, mark: Mark) -> dict[str, PathState]:
        """Return all that was there, with each directory ahead of what it holds."""
        with self._at(mark) as (moment,):
            found = moment.database.execute(
                f"""SELECT path, name, {STATE_COLUMNS}, max(position)
                    FROM folders CROSS JOIN changes ON folders.id = folder
                    WHERE root = ? AND position <= ? GROUP BY path, name""",
                (moment.root_id, moment.position),
            ).fetchall()
        with self._database.checking():
            tree: dict[str, PathState] = {}
            for folder, name, *columns, _ in found:
                path = rows.path_from(folder, name)
                state = rows.state_from(path, columns)
                if state.kind == "absent":
                    continue
                above = os.path.dirname(path)
                if above and (above not in tree or tree[above].kind != "directory"):
                    raise BadRowError(f"{path!r} is in no directory")
                tree[path] = state
        self._check_sum(sum(state.checksum for state in tree.values()), mark)
        return tree

    def repositories(self, mark: Mark) -> set[str]:
        """Return the folders of a mark's root that had a `.git` when they were last scanned.

        Those that have gone since are among them. No checksum covers this, so it is only a hint.
        """
        with self._at(mark) as (moment,):
            found = moment.database.execute(
                """SELECT CAST(path AS BLOB) FROM folders
                   WHERE root = ? AND instr(CAST(rules AS BLOB), ?) = 1""",
                (moment.root_id, stat_cache.REPOSITORY),
            )
            return {os.fsdecode(path or b"").rstrip("/") for (path,) in found}

    def read(self, state: PathState) -> bytes:
        """Return the bytes of a file, or the target of a link."""
        if state.hash is None or state.size is None:
            raise ValueError(f"What is {state.kind} has no content.")
        with self._database.snapshot() as database:
            query = "SELECT pack, start FROM blobs WHERE hash = ?"
            pack, start = database.execute(query, (state.hash,)).fetchone() or (None, None)
            data = blobs.cut_out(self._unpacked(database, pack), start, state.size, state.hash)
            if data is None:
                raise BadRowError("a file's copy is missing, or does not match its hash")
            if state.kind == "link" and (not data or b"\0" in data):
                raise BadRowError("a link that leads nowhere")
        return data

    def _unpacked(self, database: sqlite3.Connection, pack: object) -> bytes | None:
        """Keep the last few packs at hand, since the next file is often a neighbour."""
        key = (self._database.inode, pack)
        unpacked = self._packs.pop(key, None) or blobs.unpack(blobs.fetch_pack(database, pack))
        if unpacked and len(unpacked) <= blobs.PACK_BYTES:
            self._packs[key] = unpacked
        if len(self._packs) > _PACKS_KEPT:
            del self._packs[next(iter(self._packs))]
        return unpacked

    def file_state(self, state: PathState) -> FileState:
        """Return a file, a link or an absence as the rest of the store has them."""
        if state.kind == "absent":
            return ABSENT
        return FileState(self.read(state), state.mode, is_link=state.kind == "link")

    @contextmanager
    def _at(self, *marks: Mark) -> Iterator[list["_Moment"]]:
        if not all(mark.is_whole for mark in marks):
            raise ValueError("A mark that is not whole has no state.")
        with self._database.snapshot() as database:
            yield [_Moment(database, mark) for mark in marks]


class _Moment:
    """The journal up to one mark, while the database stands still."""

    def __init__(self, database: sqlite3.Connection, mark: Mark) -> None:
        found = database.execute(
            "SELECT root, position FROM marks WHERE number = ? AND time = ? AND position = ?",
            (mark.number, mark.time, mark.position),
        ).fetchone()
        if found is None:
            raise DamagedCheckpointsError("A checkpoint has just been pruned. Try again.")
        self.database = database
        self.root_id, self.position = found
        self._states: dict[str, PathState] = {}

    def state(self, path: str) -> PathState:
        state = self._recorded(path)
        # From the top down, since the first that is no directory decides for all below it.
        parts = path.split("/")
        for depth in range(1, len(parts)):
            above = self._recorded("/".join(parts[:depth]))
            if above.kind == "directory":
                continue
            if state.kind != "absent":
                raise BadRowError(f"{path!r} is in no directory")
            return PathState("unknown", reason=above.reason) if above.is_directory else state
        return state

    def _recorded(self, path: str) -> PathState:
        if path not in self._states:
            folder, slash, name = os.fsencode(path).rpartition(b"/")
            found = self.database.execute(
                f"""SELECT {STATE_COLUMNS} FROM folders CROSS JOIN changes ON folders.id = folder
                    WHERE root = ? AND path = ? AND name = ? AND position <= ?
                    ORDER BY position DESC LIMIT 1""",
                (self.root_id, folder + slash, name, self.position),
            ).fetchone()
            self._states[path] = rows.state_from(path, found) if found else PathState("absent")
        return self._states[path]


def _differ(before: PathState, after: PathState) -> bool:
    if "unstored" in (before.kind, after.kind) and before.ctime_ns and after.ctime_ns:
        # It may only have become ignored, or ceased to be.
        return before.ctime_ns != after.ctime_ns or before.mode != after.mode
    return before != after
