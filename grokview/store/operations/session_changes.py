"""One session's changes, a prompt at a time, for a screen that stays open."""

import contextlib
import threading
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.places import Places, StrPath
from grokview.store.files.between_prompts import others_before, others_since
from grokview.store.files.prompt_diffs import changes_of, tally_of
from grokview.store.files.prompt_history import PromptHistory
from grokview.store.model.conversation import Conversation
from grokview.store.model.diffs import Changes, Diffstat, FileDiff, stat_of
from grokview.store.model.errors import StoreError, UsageError, describe
from grokview.store.model.path_filter import PathFilter
from grokview.store.model.progress import Progress, between, finish, unreported
from grokview.store.model.prompt_evidence import PromptWitness
from grokview.store.model.session import Session
from grokview.store.operations.interruption import journal_of
from grokview.store.sources.registry import Sources


class _KnownStat(NamedTuple):
    version: Hashable
    stat: Diffstat


class SessionChanges:
    """Making it reads nothing. Any thread may call it; only `known_stat` never waits."""

    def __init__(
        self, places: Places, sources: Sources, of: Conversation | Session, may_recall: bool = False
    ) -> None:
        """With `may_recall` the cache may stand in for a scan, so no write may rest on it."""
        self.session = of.session if isinstance(of, Conversation) else of
        self._places = places
        self._source = sources.readable(self.session)
        self._recalling = sources.grok if may_recall and self._source is sources.grok else None
        self._is_shared = isinstance(of, Conversation)  # then its owner refreshes it
        self._conversation = of if isinstance(of, Conversation) else None
        self._history: PromptHistory | None = None
        self._revision = 0  # of the conversation, when the history was made
        self._stats: dict[int, _KnownStat] = {}
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except OSError as error:
                raise StoreError(f"{describe(error)}. Put that right, then try again.") from error

    def conversation(self, progress: Progress = unreported) -> Conversation:
        with self._reading():
            if self._conversation is None:
                conversation = self._source.open(self.session)
                finish(conversation.refresh(), progress)
                self._conversation = conversation
            return self._conversation

    def history(self, progress: Progress = unreported) -> PromptHistory:
        with self._reading():
            if self._history is None:
                self._history = PromptHistory(self._witness(progress))
            return self._history

    def _witness(self, progress: Progress) -> PromptWitness:
        saved = partial(saved_copies, self._places)
        if self._recalling:
            return self._recalling.recalled_witness(self.session, saved, progress)
        conversation = self.conversation(progress)
        self._revision = conversation.revision
        return self._source.prompt_witness(conversation, saved)

    def refresh(self) -> bool:
        """Catch up with the session, and return whether anything may have changed."""
        with self._reading():
            if self._conversation and not self._is_shared:
                finish(self._conversation.refresh())
            revision = self._revision
            self._history = None
            witness = self.history().witness
            kept = {
                index: known
                for index, known in self._stats.items()
                if index < witness.prompt_count and known.version == witness.version(index)
            }
            has_changed = len(kept) < len(self._stats) or revision != self._revision
            self._stats = kept
            return has_changed

    def of_prompts(
        self,
        first: int,
        last: int | None,
        progress: Progress = unreported,
        paths: Iterable[StrPath] = (),
    ) -> Changes:
        """Return the changes of prompts `first` through `last`, or else to the session's end."""
        with self._reading():
            history = self.history(progress)
            if last is not None:
                self._require(first)
                self._require(last)
                history = self.history()
            wanted = PathFilter(history.workspace, paths)
            return changes_of(history, tally_of(history, first, last, wanted.matches, progress))

    def of_all(self, progress: Progress = unreported, paths: Iterable[StrPath] = ()) -> Changes:
        return self.of_prompts(0, None, progress, paths)

    def before(self, prompt_index: int, progress: Progress = unreported) -> tuple[FileDiff, ...]:
        """Return what others are known to have changed between a prompt and the one before it."""
        with self._reading():
            self._require(prompt_index)
            return others_before(self.history(), prompt_index, progress)

    def since(self, progress: Progress = unreported) -> tuple[FileDiff, ...]:
        """Return what others are known to have changed since the last prompt's turn ended."""
        with self._reading():
            return others_since(self.history(), progress)

    def stat(self, prompt_index: int, progress: Progress = unreported) -> Diffstat:
        with self._reading():
            if prompt_index not in self._stats:
                self._require(prompt_index)
                # Taken first, so that a change during the reading shows as a change.
                history = self.history()
                version = history.witness.version(prompt_index)
                reading = between(progress, 0, 0.8)
                tally = tally_of(
                    history, prompt_index, prompt_index, progress=reading, with_others=False
                )
                stat = stat_of(changes_of(history, tally), between(progress, 0.8, 1))
                self._stats[prompt_index] = _KnownStat(version, stat)
            return self._stats[prompt_index].stat

    def known_stat(self, prompt_index: int) -> Diffstat | None:
        """Return a prompt's diffstat if it has been worked out."""
        known = self._stats.get(prompt_index)
        return known.stat if known else None

    def _require(self, prompt_index: int) -> None:
        if prompt_index >= self.history().witness.prompt_count:
            self.refresh()  # it may have been sent since
        count = self.history().witness.prompt_count
        if not count:
            raise UsageError("The session has no prompts yet.")
        if not 0 <= prompt_index < count:
            raise UsageError(f"There is no prompt {prompt_index}. Choose from 0 to {count - 1}.")


def saved_copies(places: Places, session: Session, name: str) -> list[Path]:
    try:
        entries = journal_of(places, session).undoable()
    except (StoreError, OSError):
        return []  # the log is still there
    copies = []
    for entry in reversed(entries):
        saved = entry.file_outside_workspace(name)
        if saved and saved.old:
            copies.append(entry.path / saved.old)
    return copies
