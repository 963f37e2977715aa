"""`Store`: the one door to the engine. Each method loads only the parts that it needs."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grokview.store.catalog.listing import Catalog
from grokview.store.catalog.project import Project, current_project
from grokview.store.errors import StoreError, UsageError, describe
from grokview.store.foreign.stores import ForeignStores
from grokview.store.places import Places, StrPath
from grokview.store.progress import Progress, unreported
from grokview.store.session import Session

if TYPE_CHECKING:
    from grokview.store.doctor import Finding
    from grokview.store.entries import Entry
    from grokview.store.search.index import SearchIndex
    from grokview.store.search.ranking import Hit
    from grokview.store.travel.changes import Choice
    from grokview.store.travel.fork import Fork
    from grokview.store.travel.rewind import Mode, RewindPlan
    from grokview.store.travel.undo import UndoPlan
    from grokview.store.writer.opening import Opened
    from grokview.store.writer.recording import Recording


class Transcript(NamedTuple):
    session: Session
    prompt_count: int
    entries: list[Entry]
    warnings: list[str]


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{describe(error)}. Put that right, then try again.") from error


class Store:
    """The sessions under one grok home: `home`, else `$GROK_HOME`, else `~/.grok`."""

    def __init__(
        self,
        home: StrPath | None = None,
        *,
        cache_dir: StrPath | None = None,
        state_dir: StrPath | None = None,
    ) -> None:
        self._places = Places(home, cache_dir, state_dir)
        self._foreign = ForeignStores(str(self.home))

    @property
    def home(self) -> Path:
        return self._places.home

    def sessions(self, project: StrPath | None = None) -> list[Session]:
        """grok's sessions, the newest first: all, or those of the project around a directory."""
        scope = None if project is None else Project(os.path.abspath(project))
        return Catalog(self._places.sessions, scope).load()

    def find(self, reference: str) -> Session:
        """By id, by a unique prefix of one, or by title."""
        from grokview.store.catalog.lookup import find_session

        return find_session(self._places.sessions, reference, current_project())

    @_explained()
    def read(self, session: Session, *, progress: Progress = unreported) -> Transcript:
        from grokview.store.timeline.conversation import Conversation, all_warnings

        conversation = Conversation.read(_grok_only(session), self._places, progress)
        entries = list(conversation.everything())
        warnings = all_warnings(conversation, entries)
        return Transcript(session, conversation.outline.prompt_count(), entries, warnings)

    @_explained()
    def search(self, query: str, limit: int = 20, *, progress: Progress = unreported) -> list[Hit]:
        """Brings the index up to date first."""
        with contextlib.closing(self._search_index()) as index:
            return index.find_current(query, limit, progress)

    def _search_index(self) -> SearchIndex:
        from grokview.store.search.index import SearchIndex
        from grokview.store.search.sources import ForeignSource, GrokSource

        grok = GrokSource(self._places.sessions)
        return SearchIndex(self._places.cache, [grok, ForeignSource(self._foreign)])

    @_explained()
    def plan_rewind(
        self,
        session: Session,
        before: int | None = None,
        mode: Mode = "all",
        *,
        progress: Progress = unreported,
    ) -> RewindPlan:
        """Changes nothing. Without `before`, the target is the last prompt that was typed."""
        from grokview.store.travel.rewind import plan_rewind

        return plan_rewind(self._places, _grok_only(session), before, mode, progress)

    @_explained()
    def rewind(
        self,
        plan: RewindPlan,
        choices: Mapping[str, Choice] | None = None,
        *,
        also: Iterable[str] = (),
        progress: Progress = unreported,
    ) -> list[str]:
        """Apply a plan, and return notes. A conflicting file that has no choice is left as it is.

        `also` names those of the plan's `others` to put back.
        """
        from grokview.store.travel.rewind import apply_rewind

        return apply_rewind(self._places, plan, choices or {}, also, progress=progress)

    @_explained()
    def plan_undo(self, session: Session, *, progress: Progress = unreported) -> UndoPlan:
        from grokview.store.travel.undo import plan_undo

        return plan_undo(self._places, _grok_only(session), progress)

    @_explained()
    def undo(
        self, plan: UndoPlan, *, keep_changed: bool = False, progress: Progress = unreported
    ) -> list[str]:
        """With `keep_changed`, bring back what has not changed since, rather than refuse."""
        from grokview.store.travel.undo import apply_undo

        return apply_undo(self._places, plan, keep_changed, progress)

    @_explained()
    def fork(
        self,
        session: Session,
        *,
        before: int | None = None,
        branch: int | None = None,
        session_id: str | None = None,
        cwd: StrPath | None = None,
        worktree: bool = False,
        progress: Progress = unreported,
    ) -> Fork:
        from grokview.store.travel.fork import ForkRequest, fork_session

        directory = None if cwd is None else os.path.abspath(cwd)
        request = ForkRequest(before, branch, session_id, directory, worktree)
        return fork_session(self._places, _grok_only(session), request, progress)

    @_explained()
    def examine(self, session: Session, *, repair: bool = False) -> list[Finding]:
        from grokview.store.catalog.running import running_ids
        from grokview.store.doctor import examine

        running = session.id in running_ids(self.home)
        return examine(self._places, _grok_only(session), running, repair)

    @_explained()
    def record(
        self,
        cwd: StrPath,
        *,
        title: str = "",
        model: str = "grok-4.5",
        system_prompt: str = "You are a coding agent.",
        session_id: str | None = None,
        context_window: int = 256_000,
        clock: Callable[[], float] = time.time,
    ) -> Recording:
        """Begin a new session. It needs a running event loop."""
        from grokview.store.clock import rfc3339
        from grokview.store.writer.opening import create_session

        _require_event_loop()
        fields = {"session_summary": title, "generated_title": title, "current_model_id": model}
        opened = create_session(
            self._places, os.path.abspath(cwd), session_id, system_prompt, fields, rfc3339(clock())
        )
        return self._recording(opened, context_window, clock)

    @_explained()
    def continue_recording(
        self,
        session: Session,
        *,
        context_window: int = 256_000,
        clock: Callable[[], float] = time.time,
    ) -> Recording:
        """Add turns to a session that exists, whoever wrote it."""
        from grokview.store.writer.opening import reopen_session

        _require_event_loop()
        opened = reopen_session(self._places, _grok_only(session))
        return self._recording(opened, context_window, clock)

    def _recording(self, opened: Opened, window: int, clock: Callable[[], float]) -> Recording:
        from grokview.store.chat.pruning import load_pruning
        from grokview.store.writer.recording import Recording

        return Recording(opened, load_pruning(self.home)[0], window, clock)


def _grok_only(session: Session) -> Session:
    if session.source != "grok":
        raise UsageError(f"This is a {session.source} session, which grokview can only hand over.")
    return session


def _require_event_loop() -> None:
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        raise UsageError("Recording needs a running event loop. Use it in async code.") from None
