"""All that the picker knows of a session beside its summary, gathered for a row or the preview."""

from grokview.render import phrases
from grokview.render.session_rows import SessionRow
from grokview.render.sessions import Known
from grokview.screens.picker.live import Live
from grokview.screens.picker.projects import project_name
from grokview.screens.picker.row_diffstats import RowDiffstats
from grokview.screens.picker.row_facts import RowFacts
from grokview.screens.picker.rows import PickerRows


def known_of(
    row: SessionRow, rows: PickerRows, facts: RowFacts, diffstats: RowDiffstats, live: Live
) -> Known:
    session = row.session
    arrangement = rows.arrangement
    shows_size = arrangement.order == "size" and not rows.is_searching
    status = None if row.is_group else live.statuses.get(session.id)
    return Known(
        age=phrases.age(session.updated_at) if session.updated_at else "",
        project=project_name(session) if rows.has_several_projects else "",
        counts=facts.counts(session),
        diffstat=diffstats.of(session),
        size=arrangement.amounts.get(session.path) if shows_size else None,
        own_prompt=facts.own_prompt(session),
        status=status,
        now=live.now if status and status.kind != "idle" else 0,
        folds_a_need=any(one in row.folded_ids for one in live.waiting_ids),
        is_pinned=arrangement.is_pinned(session),
    )
