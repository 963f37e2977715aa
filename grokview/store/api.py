"""`Store`: the one door to the engine. Each method loads only the parts that it needs."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

from grokview.store.disk import posix
from grokview.store.disk.config import Config, config_path, read_config
from grokview.store.disk.places import Places, StrPath
from grokview.store.model.errors import StoreError, UsageError, describe
from grokview.store.model.progress import Progress, finish, unreported
from grokview.store.model.project import Project, current_project
from grokview.store.model.session import Session
from grokview.store.model.source import Traits
from grokview.store.sources.registry import NO_OTHER_TOOLS, Sources

if TYPE_CHECKING:
    from grokview.store.catalog.catalog import Catalog
    from grokview.store.catalog.counts import CountCache
    from grokview.store.catalog.spending import Spending
    from grokview.store.catalog.statuses import StatusWatcher
    from grokview.store.model.blame import Blame, BlamedLine
    from grokview.store.model.changes import Choice, Mode
    from grokview.store.model.checkpoints import CheckpointStatus
    from grokview.store.model.comparison import Comparison
    from grokview.store.model.conversation import Conversation, Transcript
    from grokview.store.model.details import Details, Exchange
    from grokview.store.model.diffs import Changes, FileDiff
    from grokview.store.model.families import ForkPoint
    from grokview.store.model.launch import Launch, Program, Readiness, ResumeRequest
    from grokview.store.model.reverts import Extent
    from grokview.store.model.search import Answer, Hit
    from grokview.store.model.spending import Grouping, UsageReport
    from grokview.store.model.status import Status
    from grokview.store.model.trash import LeftWorktree, Trashed
    from grokview.store.operations.checkup import Checkup
    from grokview.store.operations.diffstats import Diffstats
    from grokview.store.operations.doctor import Finding
    from grokview.store.operations.export import RenderParts
    from grokview.store.operations.fork import Fork
    from grokview.store.operations.retry import Draft, Retry
    from grokview.store.operations.revert import RevertPlan
    from grokview.store.operations.rewind import RewindPlan
    from grokview.store.operations.session_changes import SessionChanges
    from grokview.store.operations.undo import UndoPlan
    from grokview.store.search.searcher import Searcher
    from grokview.store.sources.grok.writer.recording import Opened, Recording


# Those of these classes that are not defined here can be imported only for annotations.
__all__ = [
    "FOREIGN_DAYS",
    "FOREIGN_LIMIT",
    "NO_OTHER_TOOLS",
    "Catalog",
    "CountCache",
    "Diffstats",
    "Retry",
    "Searcher",
    "SessionChanges",
    "Spending",
    "StatusWatcher",
    "Store",
    "config_path",
    "interrupt_on_hangup",
    "on_ending_signals",
]

FOREIGN_DAYS = 30
FOREIGN_LIMIT = 50  # for each tool

_Function = TypeVar("_Function", bound=Callable[..., object])

interrupt_on_hangup = posix.interrupt_on_hangup
on_ending_signals = posix.on_ending_signals


def provisional(function: _Function) -> _Function:
    """Mark what grokview's own screens and commands use. It may change in any release."""
    function.__dict__["is_provisional"] = True
    return function


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"{describe(error)}. Put that right, then try again.") from error


class Store:
    """The sessions under one grok home: `home`, else `$GROK_HOME`, else `~/.grok`.

    The arguments after `state_dir` are provisional. `directory` stands for the current one.
    """

    def __init__(
        self,
        home: StrPath | None = None,
        *,
        cache_dir: StrPath | None = None,
        state_dir: StrPath | None = None,
        directory: StrPath | None = None,
        foreign_days: int = FOREIGN_DAYS,
        foreign_limit: int = FOREIGN_LIMIT,
    ) -> None:
        posix.require_posix()
        self._places = Places(home, cache_dir, state_dir)
        self._sources = Sources(self.home, foreign_days, foreign_limit, self._places.cache)
        self._project = None if directory is None else Project(os.path.abspath(directory))

    @property
    def home(self) -> Path:
        return self._places.home

    @property
    @provisional
    def project(self) -> Project:
        return self._project or current_project()

    @property
    @provisional
    def sessions_folder(self) -> Path:
        return self._places.sessions

    # Finding sessions

    def sessions(self, project: StrPath | None = None) -> list[Session]:
        """Return grok's sessions, the newest first: all, or those of the project around a path."""
        scope = None if project is None else Project(os.path.abspath(project))
        return self._sources.grok.sessions(scope).sessions

    def find(self, reference: str) -> Session:
        """Return the session that has this id, a unique prefix of one, or this title."""
        from grokview.store.catalog.lookup import find_readable

        return find_readable(self._places.sessions, self._sources, reference, self.project)

    @provisional
    def find_any(self, reference: str) -> Session:
        """Like `find`, but also one that grokview can only list."""
        from grokview.store.catalog.lookup import find_any

        return find_any(self._places.sessions, self._sources, reference, self.project)

    @provisional
    def catalog(self, everywhere: bool) -> Catalog:
        """Return the list of every source's sessions, of this project or of all."""
        from grokview.store.catalog.catalog import Catalog
        from grokview.store.catalog.pins import Pins

        project = None if everywhere else self.project
        return Catalog(self._sources, project, Pins(self._places.state))

    @provisional
    def count_cache(self) -> CountCache:
        from grokview.store.catalog.counts import CountCache

        return CountCache(self._places.cache, self._sources)

    @provisional
    def traits(self, session: Session) -> Traits:
        """Return what the session's source can do."""
        return self._sources.of(session).traits

    @provisional
    def relative(self, session: Session, session_id: str) -> Session | None:
        """Return a session's parent or subagent, if it is still there."""
        return self._sources.relative(session, session_id)

    @provisional
    def version(self, session: Session) -> str:
        """Return a text that changes whenever the session's conversation does."""
        return self._sources.readable(session).version(session)

    @provisional
    def running_ids(self) -> frozenset[str]:
        return self._sources.running_ids()

    def statuses(self) -> dict[str, Status]:
        """Return what each running session is doing, by its id."""
        return self.status_watcher().settled()

    @provisional
    def status_watcher(self) -> StatusWatcher:
        """Return a watcher that is cheap to poll again and again."""
        from grokview.store.catalog.statuses import StatusWatcher

        return StatusWatcher(self._sources)

    # Reading one

    @_explained()
    def read(self, session: Session, *, progress: Progress = unreported) -> Transcript:
        from grokview.store.model.conversation import Transcript

        conversation = self.conversation(session, progress=progress)
        entries = list(conversation.everything())
        warnings = conversation.warnings_with(entries)
        return Transcript(session, conversation.prompt_count, entries, warnings)

    @provisional
    def conversation(self, session: Session, *, progress: Progress = unreported) -> Conversation:
        """Return the conversation with its outline complete. Turns are read when asked for."""
        conversation = self._sources.readable(session).open(session)
        self.refresh_status(conversation)  # first, since a child may be scanning meanwhile
        finish(conversation.refresh(), progress)
        return conversation

    @provisional
    def conversation_tail(self, session: Session) -> Conversation:
        """Return the end of the conversation at once. Its first refresh reads the rest."""
        return self._sources.readable(session).open_tail(session)

    @provisional
    def refresh_status(self, conversation: Conversation) -> None:
        """Tell a conversation what its own files do not: who holds it, and of a killed rewind."""
        from grokview.store.operations.interruption import interruption_warning

        session = conversation.session
        self._sources.readable(session).note_status(conversation)
        conversation.interruption = interruption_warning(self._places, session)

    @provisional
    def last_exchanges(self, session: Session) -> list[Exchange]:
        from grokview.store.catalog.glance import last_exchanges

        return last_exchanges(self._sources.readable(session).open_tail(session, brief=True))

    @provisional
    def details(self, session: Session, *, progress: Progress = unreported) -> Details:
        from grokview.store.catalog.details import read_details

        return read_details(self._sources, session, progress)

    @provisional
    def forks_of(self, parent: Conversation, *, progress: Progress = unreported) -> list[ForkPoint]:
        from grokview.store.catalog.forks import fork_points

        return fork_points(self._sources, self.count_cache(), parent, progress)

    @provisional
    def first_own_prompt(self, fork: Session) -> Generator[float, None, str]:
        from grokview.store.catalog.forks import first_own_prompt

        return first_own_prompt(self._sources.readable(fork), fork)

    # What it cost

    def usage(
        self, by: Grouping = "day", since: float | None = None, *, progress: Progress = unreported
    ) -> UsageReport:
        """Return what every project's turns have spent, or those that ended since a Unix time."""
        return self.spending(progress=progress).report(by, since)

    @provisional
    @_explained()
    def spending(self, *, progress: Progress = unreported) -> Spending:
        from grokview.store.catalog.usage_reading import read_spending

        return read_spending(self._sources, self.count_cache(), progress)

    # What it changed

    @provisional
    def diffstats(self) -> Diffstats:
        """Return what works out the diffstats of whole sessions, for a list of them."""
        from grokview.store.operations.diffstats import Diffstats

        return Diffstats(self._places, self._sources)

    @_explained()
    def diff(
        self,
        session: Session,
        prompts: int | tuple[int, int] | None = None,
        *,
        against: Session | None = None,
        paths: Iterable[StrPath] = (),
        progress: Progress = unreported,
    ) -> Changes:
        """Return what one prompt changed, or a range with both ends, or else all of them.

        With `against`, it leads from the files as this session left them to those of the other.
        """
        from grokview.store.operations.diff import diff

        return diff(self._places, self._sources, session, prompts, against, paths, progress)

    @provisional
    def changes(self, of: Conversation | Session) -> SessionChanges:
        """Return a reader of each prompt's changes. It shares an open conversation's outline."""
        from grokview.store.operations.session_changes import SessionChanges

        return SessionChanges(self._places, self._sources, of)

    @provisional
    @_explained()
    def compare(
        self,
        first: Conversation | Session,
        second: Conversation | Session,
        *,
        progress: Progress = unreported,
    ) -> Comparison:
        from grokview.store.operations.compare import compare

        return compare(self.changes(first), self.changes(second), progress)

    def blame(self, path: StrPath, *, progress: Progress = unreported) -> list[BlamedLine]:
        """Return a file's lines, each with the session and the prompt that wrote it, if any did."""
        return self.blame_with_warnings(path, progress=progress).lines

    @provisional
    @_explained()
    def blame_with_warnings(self, path: StrPath, *, progress: Progress = unreported) -> Blame:
        from grokview.store.operations.blame import blame

        return blame(self._places, self._sources, self.project, os.fspath(path), progress)

    # Searching

    def search(self, query: str, limit: int = 20, *, progress: Progress = unreported) -> list[Hit]:
        """Bring the index up to date, and return the best hit of each session that has one."""
        return self.answer(query, limit, progress=progress).hits

    @provisional
    @_explained()
    def answer(self, query: str, limit: int, *, progress: Progress = unreported) -> Answer:
        """Like `search`, with the warnings, and with advice if nothing was found."""
        from grokview.store.search.index import answer

        return answer(self._places.cache, self._sources.searchables(), query, limit, progress)

    @provisional
    def with_remote_hits(self, local: list[Hit], query: str, limit: int) -> list[Hit]:
        """Return the hits, followed by those that the user's grok finds on xAI's servers."""
        from grokview.store.search.remote import after_local, remote_hits

        return after_local(local, remote_hits(self.home, query, limit))

    @provisional
    def searcher(self) -> Searcher:
        """Return a search that answers while a process of its own fills the index."""
        from grokview.store.search.searcher import Searcher

        return Searcher(self._places, self._sources)

    # Going back

    @_explained()
    def plan_rewind(
        self,
        session: Session,
        before: int | None = None,
        mode: Mode = "all",
        *,
        recover: bool = False,
        progress: Progress = unreported,
    ) -> RewindPlan:
        """Without `before`, the target is the last prompt that was typed.

        It changes nothing, but for this: `recover` first rolls back an interrupted rewind.
        """
        from grokview.store.operations.recovering import planned
        from grokview.store.operations.rewind import plan_rewind

        self._sources.require(session, "rewind")
        # A caller that recovers is about to write, so a plan from the cache would be made twice.
        plan = partial(plan_rewind, self._places, session, before, mode, progress, not recover)
        return planned(self._places, session, recover, plan)

    @_explained()
    def rewind(
        self,
        plan: RewindPlan,
        choices: Mapping[str, Choice] | None = None,
        *,
        also: Iterable[str] = (),
        clock: Callable[[], float] = time.time,
        progress: Progress = unreported,
    ) -> list[str]:
        """Apply a plan, and return notes. A conflicting file that has no choice is left as it is.

        `also` names those of the plan's `others` to put back. `clock` is provisional.
        """
        from grokview.store.operations.rewind_apply import apply_rewind

        return apply_rewind(self._places, plan, choices or {}, also, clock, progress)

    @_explained()
    def plan_revert(
        self,
        session: Session,
        prompts: int | tuple[int, int],
        *,
        paths: Iterable[StrPath] = (),
        hunk: tuple[FileDiff, int] | None = None,
        recover: bool = False,
        progress: Progress = unreported,
    ) -> RevertPlan:
        """Plan to take one prompt's changes out of the files, or a range's, and keep all others.

        `hunk` is a file of `diff` for the same prompts, and an index into its `hunks`.
        """
        from grokview.store.operations.recovering import planned
        from grokview.store.operations.revert import plan_revert
        from grokview.store.operations.revert_scope import RevertRequest

        self._sources.require(session, "rewind", "revert the changes of")
        request = RevertRequest(prompts, paths, hunk)
        changes = self.changes(session)
        return planned(
            self._places,
            session,
            recover,
            lambda: plan_revert(self._places, changes, request, progress),
        )

    @_explained()
    def revert(
        self,
        plan: RevertPlan,
        choices: Mapping[str, Choice] | None = None,
        *,
        progress: Progress = unreported,
    ) -> list[str]:
        """Apply a plan, and return notes. A conflicting file that has no choice is left alone."""
        from grokview.store.operations.revert_apply import apply_revert

        return apply_revert(self._places, plan, choices or {}, progress)

    @provisional
    @_explained()
    def reverted(self, session: Session) -> dict[int, dict[str, Extent]]:
        """Return, by prompt and by file, whether all of its changes were reverted, or a part."""
        from grokview.store.operations.revert_record import reverted

        return reverted(session) if self.traits(session).can("rewind") else {}

    @_explained()
    def plan_undo(
        self, session: Session, *, recover: bool = False, progress: Progress = unreported
    ) -> UndoPlan:
        from grokview.store.operations.recovering import planned
        from grokview.store.operations.undo import plan_undo

        self._sources.require(session, "rewind", "undo a rewind of")
        return planned(
            self._places, session, recover, lambda: plan_undo(self._places, session, progress)
        )

    @_explained()
    def undo(
        self, plan: UndoPlan, *, keep_changed: bool = False, progress: Progress = unreported
    ) -> list[str]:
        """With `keep_changed`, bring back what has not changed since, rather than refuse."""
        from grokview.store.operations.undo import apply_undo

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
        from grokview.store.operations.fork_request import ForkRequest
        from grokview.store.sources.grok.log.early_scan import EarlyScan

        self._sources.require(session, "fork")
        directory = None if cwd is None else os.path.abspath(cwd)
        request = ForkRequest(before, branch, session_id, directory, worktree)
        if not self.traits(session).is_native:
            from grokview.store.operations.into_grok.fork import fork_into_grok

            source = self._sources.readable(session)
            return fork_into_grok(self._places, source, session, request, progress)
        with contextlib.closing(EarlyScan.of(session.directory)) as scan:
            from grokview.store.operations.fork import fork_session

            return fork_session(self._places, session, request, scan, progress)

    # Housekeeping

    def pinned_ids(self) -> frozenset[str]:
        from grokview.store.catalog.pins import Pins

        return Pins(self._places.state).ids()

    @_explained()
    def pin(self, session: Session, *, on: bool = True) -> None:
        from grokview.store.catalog.pins import Pins

        pins = Pins(self._places.state)
        if on:
            pins.add(session)
        else:
            pins.remove(session.id)

    @provisional
    def size_on_disk(self, session: Session) -> int:
        """Return the bytes of a session's own files, without those of its subagents."""
        from grokview.store.disk.sizes import size_of

        return size_of(session.path)

    @_explained()
    def rename(self, session: Session, title: str | None) -> Session:
        """Return the session as it then is. With None, grok chooses the title again."""
        from grokview.store.operations.housekeeping.rename import rename

        self._sources.require(session, "rename")
        return rename(self._places, session, title)

    @_explained()
    def delete(self, *sessions: Session, progress: Progress = unreported) -> list[Trashed]:
        """Move sessions with their subagents to the trash: all of them, or none."""
        from grokview.store.operations.housekeeping.delete import delete

        for session in sessions:
            self._sources.require(session, "delete")
        return delete(self._places, sessions, progress)

    @_explained()
    def trash(self) -> list[Trashed]:
        """Return the deleted sessions, the latest first."""
        from grokview.store.operations.housekeeping.listing import list_trash

        return list_trash(self._places)

    @provisional
    @_explained()
    def find_trashed(self, reference: str) -> Trashed:
        from grokview.store.operations.housekeeping.listing import find_trashed

        return find_trashed(self._places, reference)

    @_explained()
    def restore(self, trashed: Trashed, *, progress: Progress = unreported) -> Session:
        from grokview.store.operations.housekeeping.delete import restore

        return restore(self._places, trashed, progress)

    @_explained()
    def empty_trash(self, only: Iterable[Trashed] | None = None) -> list[Trashed]:
        """Destroy what is in the trash, or `only` these, and return what that was."""
        from grokview.store.operations.housekeeping.emptying import empty_trash

        return empty_trash(self._places, only)

    @provisional
    @_explained()
    def left_worktrees(self, deleted: Iterable[Trashed]) -> list[LeftWorktree]:
        """Return the worktrees that grokview made for these sessions, as far as they exist."""
        from grokview.store.operations.housekeeping.worktrees import left_worktrees

        return left_worktrees(self._places, deleted)

    @provisional
    @_explained()
    def remove_worktree(self, worktree: LeftWorktree, deleted: Iterable[Trashed]) -> None:
        from grokview.store.operations.housekeeping.worktrees import remove_worktree

        remove_worktree(self._places, worktree.path, deleted)

    # Checking

    @_explained()
    def examine(self, session: Session, *, repair: bool = False) -> list[Finding]:
        from grokview.store.operations.doctor import examine, examine_read_only

        if not self.traits(session).can("rewind"):
            if repair:
                self._sources.require(session, "rewind", "repair")
            return examine_read_only(self.read(session))
        return examine(self._places, session, session.id in self.running_ids(), repair)

    @provisional
    def check(
        self, session: Session | None, *, repair: bool, progress: Progress = unreported
    ) -> Checkup:
        """Examine one session, or all."""
        from grokview.store.operations.checkup import Checkup, check_sessions

        if session and not self.traits(session).can("rewind"):
            return Checkup(1, [], self.examine(session, repair=repair))
        return check_sessions(self._places, self._sources.grok, session, repair, progress)

    # Checkpoints

    @provisional
    def has_checkpoints_on(self) -> bool:
        from grokview.store.operations.hook_file import is_installed

        return is_installed(self.home)

    @provisional
    @_explained()
    def switch_checkpoints(self, *, on: bool) -> None:
        from grokview.store.operations.hook_file import install, remove

        if on:
            install(self.home)
        else:
            remove(self.home)

    @provisional
    @_explained()
    def checkpoint_status(self) -> CheckpointStatus:
        from grokview.store.operations.checkpoint_status import read_status

        return read_status(self.home)

    @provisional
    @_explained()
    def prune_checkpoints(self, *, everything: bool = False) -> int:
        """Delete those beyond the limits, or all. Return the bytes that were freed."""
        from grokview.store.checkpoints.pruning import delete_all
        from grokview.store.operations.checkpoint_status import prune_checkpoints

        return delete_all(self.home) if everything else prune_checkpoints(self.home)

    @provisional
    def take_checkpoint(self, event: dict[str, object], clock: Callable[[], float]) -> None:
        """Do in this process what the hook does with an event, within the default limits."""
        from grokview.store.checkpoints.taking import take_checkpoint

        take_checkpoint(self.home, event, os.devnull, clock)

    # Going on in an agent

    @provisional
    def plan_resume(self, request: ResumeRequest) -> Launch:
        from grokview.store.operations.resume import plan_resume

        return plan_resume(self._places, self._sources, self.project, request)

    @provisional
    def hand_over(self, session: Session) -> Launch:
        """Return the command that goes on with a session of any source."""
        return self._sources.of(session).hand_over(session, self.project)

    @provisional
    def prepare(self, launch: Launch) -> Readiness:
        """Roll back an interrupted rewind of the session, and tell whether it is in use."""
        from grokview.store.model.launch import Readiness
        from grokview.store.operations.resume import prepare_to_resume

        if launch.session is None:
            return Readiness([], is_held=False)
        return prepare_to_resume(self._places, self._sources, launch.session)

    @provisional
    def program(self, launch: Launch) -> Program:
        from grokview.store.disk.programs import environment, locate
        from grokview.store.model.launch import Program

        return Program(locate(launch.argv[0], self.home), environment(self.home))

    @provisional
    def become(self, launch: Launch) -> NoReturn:
        """Replace this process by the launch's program."""
        program = self.program(launch)
        posix.become(program.path, launch.argv, launch.cwd, program.environment)

    # Trying a prompt again

    @provisional
    @_explained()
    def begin_retry(
        self, session: Session, prompt_index: int | None, *, progress: Progress = unreported
    ) -> Retry:
        from grokview.store.operations.retry import begin_retry

        self._sources.require(session, "rewind", "retry a prompt of")
        conversation = self.conversation(session, progress=progress)
        return begin_retry(self._places, conversation, prompt_index)

    @provisional
    def draft(self, session: Session, prompt_index: int) -> Draft:
        from grokview.store.operations.retry import Draft

        return Draft(self._places, session, prompt_index)

    @provisional
    def was_sent(
        self, session: Session, prompt_index: int, text: str, progress: Progress = unreported
    ) -> bool:
        from grokview.store.operations.retry import was_sent

        return was_sent(self.conversation(session, progress=progress), prompt_index, text)

    # Exporting

    @property
    @provisional
    def exports_folder(self) -> Path:
        return self._places.state / "exports"

    @provisional
    def rendered(
        self, render: RenderParts, count: int, size: int, progress: Progress
    ) -> Iterator[bytes]:
        """Yield what `render` makes of `count` parts of `size` bytes, on all cores if that pays."""
        from grokview.store.operations.export import rendered

        return rendered(render, count, size, progress)

    @property
    @provisional
    def rules_folder(self) -> Path:
        """Where the compiled rules for finding secrets are cached."""
        return self._places.cache / "secret-rules"

    @provisional
    def new_export_path(self, session: Session, ending: str) -> Path:
        from grokview.store.operations.export import new_export_path

        return new_export_path(self.exports_folder, session, ending)

    @provisional
    def write_export(self, path: Path, blocks: Iterable[bytes]) -> None:
        from grokview.store.operations.export import write_export

        write_export(path, blocks, self.exports_folder)

    # Settings

    @provisional
    def config(self) -> Config:
        return read_config()

    @provisional
    def remembered_theme(self) -> str:
        from grokview.store.catalog.settings import remembered_theme

        return remembered_theme(self._places.state)

    @provisional
    def remember_theme(self, theme: str) -> None:
        from grokview.store.catalog.settings import remember_theme

        remember_theme(self._places.state, theme)

    # Recording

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
        from grokview.store.model.clock import rfc3339
        from grokview.store.operations.recording import create_session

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
        from grokview.store.operations.recording import reopen_session

        _require_event_loop()
        self._sources.require(session, "rewind", "add turns to")
        return self._recording(reopen_session(self._places, session), context_window, clock)

    def _recording(self, opened: Opened, window: int, clock: Callable[[], float]) -> Recording:
        from grokview.store.sources.grok.chat.pruning import load_pruning
        from grokview.store.sources.grok.writer.recording import Recording

        rules, _ = load_pruning(self.home)
        return Recording(opened, rules, window, clock)


def _require_event_loop() -> None:
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        raise UsageError("Recording needs a running event loop. Use it in async code.") from None
