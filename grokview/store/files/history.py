"""`FileHistory`: the one place that says what a file held at a turn, and who changed it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from grokview.store.checkpoints.marks import DamagedCheckpointsError
from grokview.store.disk.posix import birth_time
from grokview.store.disk.states import ABSENT, FileState, read_in_place, read_state
from grokview.store.files.checkpointed.checkpoint import Checkpoint
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.files.checkpointed.only_copies import OnlyCopies
from grokview.store.files.checkpointed.record import Record
from grokview.store.files.claims import Past
from grokview.store.files.git import Repository
from grokview.store.files.hints import Hints
from grokview.store.files.lossy import has_lost_bytes
from grokview.store.files.modes import with_modes
from grokview.store.files.reverts import after_reverts, standing_changes, with_reverts
from grokview.store.files.take_back import take_back
from grokview.store.files.trail import Change, trace
from grokview.store.files.unrecorded import Survey, Surveyor
from grokview.store.files.versions import EarlierVersions, state_of
from grokview.store.model.evidence import START, Evidence, Moment, Witness
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.reverts import Revert


@dataclass(frozen=True)
class Trail:
    """One file, from the agent's first edit after a moment up to now."""

    path: str  # the real one
    name: str
    reverts: Sequence[Revert] = field(default=(), kw_only=True)
    changes: list[Change]
    now: FileState | None  # None if it cannot be read
    is_lossy: bool  # the records may have U+FFFD in place of bytes that were not UTF-8
    is_checkpointed: bool = False  # so a link is known as a link, and a directory as no file

    @property
    def earliest(self) -> FileState | None:
        """What the agent's first edit found, if that is known."""
        return None if self.is_lossy else self.changes[0].before

    @cached_property
    def standing(self) -> "Trail | None":
        """The trail as if what was reverted had never been done. None if no edit is left."""
        if not self.reverts:
            return self
        changes = standing_changes(self.changes, self.reverts)
        return replace(self, changes=changes) if changes else None

    @cached_property
    def without_agent(self) -> FileState | None:
        """The file now, less the agent's changes alone. None if they cannot be told apart."""
        if self.now is None or self.is_lossy:
            return None
        return take_back(self.changes, self.now)

    @property
    def is_as_it_was(self) -> bool:
        """Whether taking the agent's changes back would change nothing."""
        if self.now is None or self.earliest is None or not self.earliest.matches(self.now):
            return False
        # The agent may have removed what someone else added in between.
        return self.without_agent is None or self.without_agent.matches(self.now)


class FileHistory:
    """Its evidence, the best first: the disk's times, checkpoints, snapshots, edits, and git."""

    def __init__(self, witness: Witness, git: Repository | None = None) -> None:
        """`git` is the workspace's own repository, unless another is given."""
        workspace = witness.workspace
        self.workspace = workspace
        self._witness = witness
        if git is None and workspace.root == workspace.checkout:
            git = Repository(workspace.root)
        self.git = git

    @cached_property
    def record(self) -> Record | None:
        """The workspace's checkpoints."""
        source = self._witness.checkpointing
        if source is None or self.workspace.why_unusable():
            return None
        return Record(source, self.workspace, self._touched_since)

    @property
    def has_checkpoints(self) -> bool:
        """Whether the workspace has any, of whichever session."""
        return self.record is not None and self.record.has_marks()

    def _touched_since(self, time: float) -> set[str]:
        earlier = EarlierVersions(self._witness.before(START, False), self.git, time)
        return Surveyor(self.workspace, self.git, earlier, time).touched()

    def joined(
        self, evidence: Evidence, until: float = math.inf, progress: Progress = unreported
    ) -> Joined:
        """Return some turns' evidence with what checkpoints add, up to the time `until`."""
        return Joined(evidence, self.workspace, self.record, until, progress)

    def since(self, moment: Moment, progress: Progress = unreported) -> "Period":
        """Return all that happened to files from a moment up to now."""
        return self.period(moment, self._witness.since(moment, progress))

    def period(self, moment: Moment, evidence: Evidence) -> "Period":
        """The same, for a caller that has already asked the witness for its evidence."""
        return Period(self, self._witness, moment, evidence)


def falls_before(change: Change, last_prompt: int, end: float) -> bool:
    if change.author == "agent" and change.prompt_index is not None:
        return change.prompt_index <= last_prompt
    return change.end <= end


class Period:
    """The time from one moment up to now."""

    def __init__(
        self, history: FileHistory, witness: Witness, start: Moment, evidence: Evidence
    ) -> None:
        self.start = start
        self.evidence = evidence
        self._history = history
        self._workspace = history.workspace
        self._witness = witness
        self._trails: dict[str, Trail | None] = {}
        self._joined: Joined | None = None

    @property
    def joined(self) -> Joined:
        return self._joined or self.join(unreported)

    def join(self, progress: Progress) -> Joined:
        """The same, for a caller that may want to cancel."""
        if self._joined is None:
            self._joined = self._history.joined(self.evidence, progress=progress)
        return self._joined

    @property
    def paths(self) -> list[str]:
        """The real path of every file that the agent may have changed."""
        return self.joined.paths

    def edit_ids(self, path: str) -> set[str]:
        return self.joined.edit_ids(path)

    @cached_property
    def only_copies(self) -> OnlyCopies:
        return OnlyCopies(self.joined)

    @cached_property
    def checkpoint(self) -> Checkpoint | None:
        """The checkpoint of the period's start, or else the last one before it."""
        record = self._history.record
        try:
            return record.checkpoint_at(self.start.time, self.evidence.turns) if record else None
        except DamagedCheckpointsError:
            return None  # `joined` tells of the damage

    @cached_property
    def earlier(self) -> EarlierVersions:
        evidence = self._witness.before(self.start, with_taken_back=False)
        return EarlierVersions(evidence, self._history.git, self.start.time, self.checkpoint)

    def trails(self, progress: Progress = unreported) -> Iterator[Trail]:
        """Yield the trail of each file that the agent edited, but for its private ones."""
        paths = self.paths
        for done, path in enumerate(paths):
            progress(done / len(paths))
            if trail := self.trail(path):
                yield trail

    def trail(self, path: str) -> Trail | None:
        return None if self._workspace.is_private(path) else self.any_trail(path)

    def any_trail(self, path: str) -> Trail | None:
        """The same, even for one of the agent's private files, which nothing may write to."""
        if path not in self._trails:
            self._trails[path] = self._trace(path)
        return self._trails[path]

    def _trace(self, path: str) -> Trail | None:
        if not self.joined.has_clues(path):
            return None
        is_checkpointed = self.joined.is_checkpointed(path)
        try:
            now = read_in_place(path) if is_checkpointed else read_state(path)
        except OSError:
            now = None
        past = Past(
            last_known=partial(self.last_known_state, path),
            birth_time=lambda: birth_time(path) if now and now.exists else None,
        )
        reverts = self._reverts(path)
        clues = with_reverts(self.joined.clues(path), reverts, self.start.time, math.inf)
        changes = trace(clues, now or ABSENT, past)
        if not changes:
            return None
        if is_checkpointed and now:
            changes = with_modes(changes, now)
        is_lossy = has_lost_bytes(changes, partial(self._earlier_states, path))
        name = self.joined.name_of(path)
        return Trail(path, name, changes, now, is_lossy, is_checkpointed, reverts=reverts)

    def _reverts(self, path: str) -> list[Revert]:
        return self._witness.reverts().get(path, [])

    def last_known_state(self, path: str) -> FileState | None:
        """Return the last state that is known from before the period."""
        return state_of(self.earlier.last_known(path))

    def _earlier_states(self, path: str) -> list[FileState]:
        states = (self.last_known_state(path), state_of(self.earlier.in_git(path)))
        return [state for state in states if state]

    def hint(self, path: str, start: float = 0.0, end: float = math.inf) -> str:
        """Return a command that looks as if it wrote a file between two times, or ""."""
        return self._hints.probable_command(path, start, end)

    @cached_property
    def _hints(self) -> Hints:
        return Hints(self.joined.uncovered_commands)

    def read_ahead(self, trails: list[Trail]) -> None:
        """Prepare for asking `may_have_changed_before_first_edit` of many files."""
        paths = [t.path for t in trails if t.earliest is not None and self.ran_command_before(t)]
        if paths:
            self.earlier.read_ahead(paths)

    def may_have_changed_before_first_edit(self, trail: Trail) -> bool:
        """Whether a command ran first, and nothing shows that it left the file alone."""
        if trail.earliest is None or not self.ran_command_before(trail):
            return False
        known = self.last_known_state(trail.path) or ABSENT
        return trail.earliest.data not in (known.data, self._as_reverted(trail.path, known).data)

    def _as_reverted(self, path: str, state: FileState) -> FileState:
        """Return a state from before the period, less the earlier edits reverted during it."""
        start = self.start.time
        of_earlier_edits = [revert for revert in self._reverts(path) if revert.since < start]
        return after_reverts(state, of_earlier_edits, start, math.inf)

    def _was_only_reverted(self, path: str) -> bool:
        try:
            now = read_state(path)
        except OSError:
            return False
        if known := self.last_known_state(path):
            return self._as_reverted(path, known).matches(now)
        # Only the file's times speak of a change then, and the revert accounts for those.
        last = self._reverts(path)[-1]
        return last.time >= self.start.time and last.after.matches(now)

    def ran_command_before(self, trail: Trail) -> bool:
        commands = self.joined.uncovered_commands
        return any(command.time < trail.changes[0].start for command in commands)

    def unrecorded(self, progress: Progress = unreported) -> Survey:
        """Return the files that changed, though no record says who changed them."""
        explained = {
            trail.path
            for trail in self.trails()
            if not (trail.is_as_it_was and self.may_have_changed_before_first_edit(trail))
        }
        explained.update(filter(self._was_only_reverted, self._witness.reverts()))
        surveyor = Surveyor(self._workspace, self._history.git, self.earlier, self.start.time)
        return surveyor.survey(explained, progress)
