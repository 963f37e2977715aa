"""Takes one checkpoint, which is whole or absent. Whatever goes wrong is noted, never raised."""

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Mapping

from grokview.store.checkpoints import layout, stat_cache
from grokview.store.checkpoints.database import is_busy, is_damage, locked, set_aside, writing
from grokview.store.checkpoints.events import UNWAITED_TIMEOUT, Event
from grokview.store.checkpoints.git_files import head_commit
from grokview.store.checkpoints.problems import (
    OutOfTimeError,
    SkippedError,
    TooLargeError,
    note_problem,
    read_problem,
)
from grokview.store.disk.errors import describe
from grokview.store.disk.paths import is_within

# How many seconds grok is kept waiting: as a rule, and after a checkpoint that was not taken.
_PATIENCE = 8.0
_SHORT_PATIENCE = 3.0
_UNWAITED_PATIENCE = UNWAITED_TIMEOUT - 30
_LAST_TRY_SECONDS = 0.5
_RECOUNT_SECONDS = 600  # for this long, a workspace that was too large is taken to be so still

_FIRST = "The first checkpoint is not finished. It goes on while a session is open here."
_SLOW = "A checkpoint took too long, and was left out. The next one carries on from it."
_LOCKED = "Another process held the store, so a checkpoint was left out. The next will try again."
_TOO_WIDE = "This is your home directory, or holds it. Start grok in a project to get checkpoints."


def take_checkpoint(
    home: layout.StrPath,
    payload: Mapping[str, object],
    config_file: str | None = None,
    clock: Callable[[], float] = time.time,
) -> bool:
    """Do for a payload of grok's what the hook does, but prune nothing. Return if it is whole."""
    event = Event(payload)
    root = root_for(home, event)
    return root is not None and Attempt(home, root, event, config_file, clock()).run()


def root_for(home: layout.StrPath, event: Event) -> str | None:
    """Return the workspace of an event, or None if the event calls for no checkpoint."""
    if event.kind is None or event.workspace_root is None or event.is_exit:
        return None
    root = os.path.realpath(event.workspace_root)
    if root == _user_home() and event.cwd:  # a repository of dotfiles is not the project
        root = os.path.realpath(event.cwd)
    if event.is_subagent and is_within(root, os.path.realpath(os.path.join(home, "worktrees"))):
        return None
    return root


def _user_home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


class Attempt:
    def __init__(
        self, home: layout.StrPath, root: str, event: Event, config_file: str | None, now: float
    ) -> None:
        self.has_copied = False
        self.has_more_to_copy = False
        self._home = os.fspath(home)
        self._root = root
        self._event = event
        self._config_file = config_file
        self._now = now
        self._began = time.monotonic()
        self._file = layout.database_file(home, root)
        self._problem_file = layout.problem_file(home, root)
        self._problem = read_problem(self._problem_file)

    def run(self) -> bool:
        """Return whether a whole checkpoint was taken."""
        try:
            _make_store_folder(self._home)
            if is_within(_user_home(), self._root):
                self._note(_TOO_WIDE)
                return False
            if not self._was_too_large():
                return self._take_or_heal()
        except Exception as error:  # even a bug of ours must not reach grok, and `status` shows it
            self._note(_explain(error), is_too_large=isinstance(error, TooLargeError))
        self._mark_as_missed()
        return False

    def _was_too_large(self) -> bool:
        problem = self._problem
        if not problem or not problem.is_too_large or self._event.kind == "session_start":
            return False
        return 0 <= time.time() - problem.noted_at < _RECOUNT_SECONDS

    def _take_or_heal(self) -> bool:
        with locked(self._file, self._check_wait):
            try:
                is_whole = self._take()
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                set_aside(self._file)
                is_whole = self._take()
            layout.remove(self._problem_file)
        return is_whole

    def _take(self) -> bool:
        with writing(self._file, max(self._seconds_left(), _LAST_TRY_SECONDS)) as database:
            root_id, is_settled = self._find_root(database)
            last_mark = _last_mark(database, root_id)
            root = os.fsencode(self._root) + b"/"
            stale = stat_cache.find_stale(database, root_id, root)
            if stale or not is_settled or self._event.kind == "session_start":
                self._copy(database, root_id, root, stale)
            database.execute(
                "UPDATE roots SET used_at = ? WHERE id = ? AND used_at < ? - 3600",
                (self._now, root_id, self._now),
            )
            # A hook that gave up waiting for this scan has let its agent work during it.
            is_whole = self._event.leaves_mark and _last_mark(database, root_id) == last_mark
            if self._event.leaves_mark:
                self._mark(database, root_id, is_whole)
            database.commit()
        return is_whole

    def _find_root(self, database: sqlite3.Connection) -> tuple[int, bool]:
        """Return the root's id, and whether its last scan came to an end."""
        path = os.fsencode(self._root)
        query = "SELECT id, is_settled FROM roots WHERE path = ?"
        found = database.execute(query, (path,)).fetchone()
        if found is None:
            with database:
                database.execute(
                    "INSERT OR IGNORE INTO roots (path, used_at) VALUES (?, ?)", (path, self._now)
                )
            found = database.execute(query, (path,)).fetchone()
        return found[0], bool(found[1])

    def _copy(
        self, database: sqlite3.Connection, root_id: int, root: bytes, stale: set[bytes]
    ) -> None:
        from grokview.store.checkpoints.copying import Copier
        from grokview.store.checkpoints.survey import Survey
        from grokview.store.disk.config import read_config

        known = stat_cache.load_folders(database, root_id)
        if not known:
            self._note(_FIRST)  # so that no hook waits long for it
        doubted = set()
        if self._event.kind == "session_start":  # git's index or our limits may have changed
            doubted = {path for path, folder in known.items() if folder.is_partial}
        limits = read_config(self._config_file).checkpoints
        grok_home = os.fsencode(os.path.realpath(self._home)) + b"/"
        survey = Survey(root, grok_home, known, limits, self._check_copying)
        survey.walk(stale, doubted)
        self.has_copied = True
        store = layout.store_folder(self._home)
        Copier(database, store, root_id, root, self._check_copying).copy(survey)

    def _mark(self, database: sqlite3.Connection, root_id: int, is_whole: bool) -> None:
        event = self._event
        (position,) = database.execute("SELECT coalesce(max(position), 0) FROM changes").fetchone()
        database.execute(
            """INSERT INTO marks VALUES (NULL, :root, :position, :kind, :session_id, :is_subagent,
                   :prompt_id, :tool_use_id, :tool, :time, :sent_at, :duration_ms, :started_task,
                   :running_tasks, :head)""",
            {
                **vars(event),
                "root": root_id,
                "position": position if is_whole else None,
                "time": self._now,
                "running_tasks": json.dumps(event.running_tasks),
                "head": head_commit(self._root),
            },
        )

    def _mark_as_missed(self) -> None:
        """Record the event with no state, so that nobody else is held to account for its work."""
        if not self._event.leaves_mark:
            return
        with (
            contextlib.suppress(OSError, sqlite3.Error),
            writing(self._file, _LAST_TRY_SECONDS) as database,
        ):
            root_id, _ = self._find_root(database)
            self._mark(database, root_id, is_whole=False)
            database.commit()

    def _note(self, message: str, is_too_large: bool = False) -> None:
        note_problem(self._problem_file, self._root, message, is_too_large)
        self._problem = read_problem(self._problem_file)

    def _seconds_left(self) -> float:
        patience = _SHORT_PATIENCE if self._problem else _PATIENCE
        if not self._event.leaves_mark:
            patience = _UNWAITED_PATIENCE
        return self._began + patience - time.monotonic()

    def _check_wait(self) -> None:
        self._problem = read_problem(self._problem_file)  # the lock's holder may have noted one
        if self._seconds_left() < 0:
            raise OutOfTimeError(self._first_or(_LOCKED))

    def _check_copying(self) -> None:
        if self._seconds_left() < 0:
            self.has_more_to_copy = True
            raise OutOfTimeError(self._first_or(_SLOW))

    def _first_or(self, message: str) -> str:
        return _FIRST if self._problem and self._problem.message == _FIRST else message


def _make_store_folder(home: str) -> None:
    folder = layout.store_folder(home)
    if not os.path.isdir(folder):
        os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)


def _last_mark(database: sqlite3.Connection, root_id: int) -> object:
    query = "SELECT number FROM marks WHERE root = ? ORDER BY number DESC LIMIT 1"
    return database.execute(query, (root_id,)).fetchone()


def _explain(error: Exception) -> str:
    if isinstance(error, SkippedError):
        return str(error)
    if isinstance(error, sqlite3.Error) and is_busy(error):
        return _LOCKED
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, OSError):
        error.filename = error.filename and os.fsdecode(error.filename)
        cause = describe(error)
    elif isinstance(error, sqlite3.Error):
        cause = str(error)
    return f"A checkpoint failed ({cause}). The next will try again."
