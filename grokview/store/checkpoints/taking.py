"""Takes one checkpoint, which is whole or absent. Whatever goes wrong is noted, never raised."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Mapping

from grokview.store.checkpoints import layout, problems, stat_cache
from grokview.store.checkpoints.database import (
    ERRORS,
    is_busy,
    is_damage,
    locked,
    set_aside,
    writing,
)
from grokview.store.checkpoints.deadline import Deadline
from grokview.store.checkpoints.events import UNWAITED_TIMEOUT, Event
from grokview.store.checkpoints.marking import Root
from grokview.store.checkpoints.problems import OutOfTimeError, Problem, SkippedError, TooLargeError
from grokview.store.disk.paths import is_within

# In seconds. grok waits long for a queue of hooks that moves, but not for one hook that is slow.
_LONGEST_QUEUE = 15.0
_SHORTEST_QUEUE = 1.0
_USUAL_WAIT = 8.0  # for one holder of the lock, or for this hook's own copying
_SHORT_WAIT = 3.0  # the same, where the last checkpoint was left unfinished
_BUSY_WAIT = 2.0  # for SQLite's own lock, which nothing of ours holds for long
_BRIEF_BUSY_WAIT = 0.3  # the same, where it has just been waited for in vain
_UNWAITED = UNWAITED_TIMEOUT - 30

_SLOW_COUNT = 1.0  # if it takes this many seconds to find a workspace too large, there is a pause
_PAUSE = 600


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

    def run(self) -> bool:
        """Return whether a whole checkpoint was taken."""
        try:
            layout.make_store_folder(self._home)
            if is_within(_user_home(), self._root):
                self._note(problems.TOO_WIDE)
                return False
            self._check_pause()
            with locked(self._file, self._check_wait):
                self._check_pause()  # the last holder may have begun one
                return self._take_or_heal()
        except Exception as error:  # even a bug of ours must not reach grok, and `status` shows it
            self._mark_as_missed(error)  # first, as it also frees the room that a failed write took
            self._note_failure(error)
            return False

    def _note_failure(self, error: Exception) -> None:
        if isinstance(error, TooLargeError):
            pause = _PAUSE if time.monotonic() - self._began > _SLOW_COUNT else 0
            problem = Problem(self._root, str(error), paused_until=time.time() + pause)
            problems.note_problem(self._problem_file, problem)
        elif isinstance(error, OutOfTimeError):
            message = problems.SLOW if self.has_more_to_copy else problems.LOCKED
            self._note(message, unless=problems.FIRST)
            if self._event.kind == "stop":  # grok may exit now, and kill the hook that is copying
                self.has_more_to_copy = True
        else:
            self._note(problems.explain(error))

    def _check_wait(self, held_for: float) -> None:
        waited = time.monotonic() - self._began
        is_stuck = held_for > self._allowed_wait() and waited > _SHORTEST_QUEUE
        if (is_stuck and self._event.leaves_mark) or waited > _LONGEST_QUEUE:
            raise OutOfTimeError

    def _check_pause(self) -> None:
        problem = problems.read_problem(self._problem_file)
        if problem and problem.is_pause and self._event.leaves_mark:
            raise SkippedError(problem.message)

    def _allowed_wait(self) -> float:
        problem = problems.read_problem(self._problem_file)  # the lock's holder may have noted one
        is_unfinished = problem and problem.message in (problems.FIRST, problems.SLOW)
        return _SHORT_WAIT if is_unfinished else _USUAL_WAIT

    def _take_or_heal(self) -> bool:
        try:
            is_whole = self._take()
        except ERRORS as error:
            if not is_damage(error):
                raise
            set_aside(self._file)
            is_whole = self._take()
        layout.remove(self._problem_file)
        return is_whole

    def _take(self) -> bool:
        with writing(self._file, _BUSY_WAIT) as database:
            root = Root(database, self._root, self._now)
            last_mark = root.last_mark()
            stale = stat_cache.find_stale(database, root.id, _as_folder(self._root))
            if stale or not root.is_settled or self._event.kind == "session_start":
                self._copy(database, root, stale)
            is_whole = False
            if self._event.leaves_mark:
                # A hook that gave up waiting for this scan has let its agent work during it.
                is_whole = root.last_mark() == last_mark
                root.mark(self._event, is_whole)
            else:
                root.touch()
            database.commit()
        return is_whole

    def _copy(self, database: sqlite3.Connection, root: Root, stale: set[bytes]) -> None:
        from grokview.store.checkpoints.copying import Copier
        from grokview.store.checkpoints.survey import Survey
        from grokview.store.disk.config import read_config

        known = stat_cache.load_folders(database, root.id)
        if not known:
            self._note(problems.FIRST)
        doubted = set()
        if self._event.kind == "session_start":  # git's index or our limits may have changed
            doubted = {path for path, folder in known.items() if folder.is_partial}
        top = _as_folder(self._root)
        store = layout.store_folder(self._home)
        own = {_as_folder(path) for path in (self._home, os.path.dirname(store), store)}
        limits = read_config(self._config_file).checkpoints
        deadline = Deadline(self._allowed_wait() if self._event.leaves_mark else _UNWAITED)
        survey = Survey(top, own, known, limits, deadline)
        try:
            survey.walk(stale, doubted)
            self.has_copied = True
            Copier(database, store, root.id, top, deadline).copy(survey)
        except OutOfTimeError:
            self.has_more_to_copy = True
            raise

    def _mark_as_missed(self, error: Exception) -> None:
        """Record the event with no state, so that nobody else is held to account for its work."""
        if not self._event.leaves_mark:
            return
        wait = _BRIEF_BUSY_WAIT if is_busy(error) else _BUSY_WAIT
        with contextlib.suppress(OSError, *ERRORS), writing(self._file, wait) as database:
            Root(database, self._root, self._now).mark(self._event, is_whole=False)
            database.commit()

    def _note(self, message: str, unless: str | None = None) -> None:
        """Note a problem, unless the one that stands says more."""
        standing = problems.read_problem(self._problem_file)
        if not standing or not (standing.is_pause or standing.message == unless):
            problems.note_problem(self._problem_file, Problem(self._root, message))


def _as_folder(path: str) -> bytes:
    return os.fsencode(os.path.realpath(path)) + b"/"
