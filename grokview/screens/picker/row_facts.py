"""What the picker learns of a session only once it is on screen: its counts, and how it forked."""

from collections.abc import Callable

from grokview.screens.base import AnyScreen
from grokview.screens.jobs import in_slices
from grokview.screens.picker.chore import Chore
from grokview.store.model.progress import Slices
from grokview.store.model.session import Session
from grokview.store.model.source import Counts

_QUIET_SECONDS = 0.06  # a held key passes over rows without reading them


class RowFacts:
    def __init__(
        self, screen: AnyScreen, on_screen: Callable[[], list[Session]], redraw: Callable[[], None]
    ) -> None:
        self._store = screen.store
        self._on_screen = on_screen
        self._redraw = redraw
        self.cache = self._store.count_cache()
        self._own_prompts: dict[str, str] = {}  # by path
        self._read_at: dict[str, tuple[int, int]] = {}  # the fork's prompts then: shared, and all
        self.chore = Chore(screen, self._load, quiet=_QUIET_SECONDS, every=1)

    def close(self) -> None:
        self.cache.close()

    def counts(self, session: Session) -> Counts | None:
        return self.cache.last_known(session)

    def bring_up_to_date(self, session: Session) -> Slices:
        if self.cache.is_stale(session):
            yield from self.cache.update(session)

    def own_prompt(self, session: Session) -> str | None:
        """Return a fork's first prompt of its own: "" if it has none, None if that is not known."""
        counts = self.counts(session)
        if counts is None or counts.inherited_prompts is None:
            return None
        if counts.prompts <= counts.inherited_prompts:
            return ""
        return self._own_prompts.get(session.path)

    def doubt_own_prompts(self) -> None:
        """A retry replaces a prompt, and leaves their number as it was."""
        self._read_at.clear()

    async def _load(self) -> None:
        has_news = False
        for session in self._on_screen():
            if self.chore.is_outdated:
                break
            before = self.counts(session)
            await in_slices(self.bring_up_to_date(session))
            counts = self.counts(session)
            if counts and before is None:
                self._redraw()
            elif counts != before:
                has_news = True  # running sessions all change at once, and share one paint
            if counts and counts.inherited_prompts is not None:
                await self._load_own_prompt(session, counts.inherited_prompts, counts.prompts)
        if has_news:
            self._redraw()

    async def _load_own_prompt(self, fork: Session, shared: int, prompts: int) -> None:
        def read() -> Slices:
            self._own_prompts[fork.path] = (yield from self._store.first_own_prompt(fork)) or "…"

        if prompts > shared and self._read_at.get(fork.path) != (shared, prompts):
            await in_slices(read())
            self._redraw()
        self._read_at[fork.path] = (shared, prompts)
