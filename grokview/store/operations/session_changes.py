"""One session's changes, a prompt at a time, for a screen that stays open."""

import threading

from grokview.store.disk.places import Places
from grokview.store.files.history import FileHistory
from grokview.store.model.conversation import Conversation
from grokview.store.model.diffs import Changes, Diffstat, FileDiff, Step
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.session import Session
from grokview.store.sources.registry import Sources


class SessionChanges:
    """Making it reads nothing. Any thread may call it; only `known_stat` never waits."""

    def __init__(self, places: Places, sources: Sources, of: Conversation | Session) -> None:
        self.session = of.session if isinstance(of, Conversation) else of
        self._source = sources.readable(self.session)
        self._stats: dict[int, Diffstat] = {}
        self._lock = threading.RLock()

    def refresh(self) -> bool:
        """Catch up with the session, and return whether anything may have changed."""
        self._stats.clear()
        return True

    def of_prompts(self, first: int, last: int, progress: Progress = unreported) -> Changes:
        history = FileHistory(self._source.witness(self.session))
        files = []
        for name, changes in sorted(history.changes(first, last).items()):
            own = [c for c in changes if c.author == "agent"]
            if own and own[0].before and own[-1].after:
                steps = tuple(Step(c.prompt_index, c.call_id, c.command) for c in own)
                files.append(FileDiff(name, own[0].before, own[-1].after, steps=steps))
        return Changes(tuple(files))

    def of_all(self, progress: Progress = unreported) -> Changes:
        return self.of_prompts(0, 1 << 30, progress)

    def before(self, prompt_index: int) -> tuple[FileDiff, ...]:
        """Return what others are known to have changed between a prompt and the one before it."""
        return ()

    def stat(self, prompt_index: int) -> Diffstat:
        self._stats[prompt_index] = self.of_prompts(prompt_index, prompt_index).stat
        return self._stats[prompt_index]

    def known_stat(self, prompt_index: int) -> Diffstat | None:
        """Return a prompt's diffstat if it has been worked out."""
        return self._stats.get(prompt_index)
