"""What each file held at a past moment, pieced together where no checkpoint was taken then."""

from dataclasses import replace
from functools import cached_property, partial

from grokview.store.disk.states import ABSENT, read_state
from grokview.store.files.disk_times import DiskTimes, is_missing
from grokview.store.files.git import Repository
from grokview.store.files.history import Period, Trail
from grokview.store.files.versions import EarlierVersions, state_of
from grokview.store.model.changes import Version
from grokview.store.model.evidence import Witness


class AtStart:
    def __init__(self, period: Period, witness: Witness, git: Repository | None) -> None:
        self._period = period
        self._witness = witness
        self._git = git
        self.times = DiskTimes(git.top if git else witness.workspace.root, period.start.time)

    @cached_property
    def earlier(self) -> EarlierVersions:
        """It counts the edits that were taken back later, which were on disk at the start."""
        start = self._period.start
        evidence = self._witness.before(start, with_taken_back=True)
        return EarlierVersions(evidence, self._git, start.time, self._period.checkpoint)

    def held(self, path: str) -> Version:
        """Return what a file held when the period began: exactly, or as nearly as is known."""
        # File times lag by a tick, so an edit just after the start may seem to precede it.
        if not self._period.joined.has_clues(path) and not self.times.may_have_changed(path):
            return self._on_disk(path)
        before = self.earlier.last_known(path) or Version.of(ABSENT, "git", "no record")
        trail = self._period.trail(path)
        if trail is None or trail.earliest is None:
            return before
        state = self.earlier.with_mode(path, trail.earliest)
        found = Version.of(state, "snapshot", "what the agent's next edit found")
        if self._was_edited_at_once(trail):
            # Two records that agree, one on each side of the moment, leave no room for doubt.
            earlier_state = state_of(before)
            agree = earlier_state is not None and earlier_state.data == state.data
            return replace(found, is_exact=agree and self._has_kept_its_mode(trail))
        return found if before.basis == "git" else before

    def _on_disk(self, path: str) -> Version:
        """Return a file whose own times say that it has not changed since the start."""
        version = Version("disk", "the disk", not is_missing(path), partial(read_state, path))
        if not self.times.may_have_come_in_a_directory(path) or is_missing(path):
            return replace(version, is_exact=True)
        return replace(
            version, is_exact=path in self._confirmed_on_disk or self._is_as_recorded(path)
        )

    @cached_property
    def _confirmed_on_disk(self) -> set[str]:
        """The files that may have come in a moved directory, but are as the commit has them."""
        git = self._git
        listed = git.listing.files if git else set()
        doubtful = [path for path in listed if self.times.may_have_come_in_a_directory(path)]
        return self.earlier.as_committed(doubtful)

    def _is_as_recorded(self, path: str) -> bool:
        version = self.earlier.last_known(path)
        if version is None or version.basis == "git":
            return False
        try:
            return version.state.matches(read_state(path))
        except OSError:
            return False

    def _was_edited_at_once(self, trail: Trail) -> bool:
        is_in_first_turn = trail.changes[0].start < self._witness.next_prompt_time(
            self._period.start
        )
        return is_in_first_turn and not self._period.ran_command_before(trail)

    def _has_kept_its_mode(self, trail: Trail) -> bool:
        blob = self.earlier.blob(trail.path)
        if blob is None or trail.now is None or trail.now.mode is None:
            return True
        return blob.is_executable == bool(trail.now.mode & 0o100)
