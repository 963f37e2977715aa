"""All that the picker finds out about its sessions in the background, after the first paint."""

from collections.abc import Callable

from grokview.render import phrases
from grokview.render.session_rows import SessionRow
from grokview.render.sessions import Known
from grokview.screens.base import SessionScreen
from grokview.screens.picker.live import Live
from grokview.screens.picker.projects import project_name
from grokview.screens.picker.row_diffstats import RowDiffstats
from grokview.screens.picker.row_facts import RowFacts
from grokview.screens.picker.rows import PickerRows
from grokview.screens.picker.sorting import Sorting
from grokview.screens.picker.week import Week
from grokview.store.model.session import Session


class Knowledge:
    def __init__(
        self,
        screen: SessionScreen,
        rows: PickerRows,
        on_screen: Callable[[], list[Session]],
        redraw: Callable[[], None],
        on_turn: Callable[[], None],
    ) -> None:
        self._screen = screen
        self._rows = rows
        self._facts = RowFacts(screen, on_screen, redraw)
        self._diffstats = RowDiffstats(screen, on_screen, redraw, self._is_working)
        self.sorting = Sorting(screen, rows, self._facts)
        self.week = Week(screen, rows, self._facts, redraw)
        self.live = Live(screen, rows, redraw, self._turn_changed)
        self._on_turn = on_turn

    def _is_working(self, session: Session) -> bool:
        return session.id in self._rows.listing.working_ids

    def _turn_changed(self, has_ended: bool) -> None:
        if has_ended:
            self._facts.chore.request()
            self._diffstats.hurry()
        self._on_turn()

    def start(self) -> None:
        for part in (self._facts, self._diffstats, self.sorting, self.week):
            part.chore.start()
        self._screen.attempt(self.live.watch)

    def close(self) -> None:
        self._facts.close()

    def read_rows_on_screen(self) -> None:
        self._facts.chore.request()
        self._diffstats.chore.request()

    def notice_new_rows(self) -> None:
        self.sorting.notice_new_sessions()
        self.week.notice_new_listing()

    def look_again(self) -> None:
        """Another screen may have changed anything."""
        self._facts.doubt_own_prompts()
        self._facts.chore.request()
        self._diffstats.hurry()
        self.week.chore.request()

    def wait_for_quiet(self) -> None:
        """Put off the costly work, since keys are being pressed."""
        self._diffstats.chore.request()
        self.week.chore.request()

    def of(self, row: SessionRow) -> Known:
        session = row.session
        rows = self._rows
        shows_size = rows.arrangement.order == "size" and not rows.is_searching
        status = None if row.is_group else self.live.statuses.get(session.id)
        return Known(
            age=phrases.age(session.updated_at) if session.updated_at else "",
            project=project_name(session) if rows.has_several_projects else "",
            counts=self._facts.counts(session),
            diffstat=self._diffstats.of(session),
            size=rows.arrangement.amounts.get(session.path) if shows_size else None,
            own_prompt=self._facts.own_prompt(session),
            status=status,
            now=self.live.now if status and status.kind != "idle" else 0,
            folds_a_need=any(one in row.folded_ids for one in self.live.waiting_ids),
            is_pinned=rows.arrangement.is_pinned(session),
        )
