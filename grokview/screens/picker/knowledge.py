"""All that the picker knows of a session beside its summary, gathered for a row or the preview."""

from grokview.render import phrases
from grokview.render.session_rows import SessionRow
from grokview.render.sessions import Known
from grokview.screens.picker.projects import project_name
from grokview.screens.picker.row_diffstats import RowDiffstats
from grokview.screens.picker.row_facts import RowFacts
from grokview.screens.picker.rows import PickerRows


def known_of(row: SessionRow, rows: PickerRows, facts: RowFacts, diffstats: RowDiffstats) -> Known:
    session = row.session
    arrangement = rows.arrangement
    shows_size = arrangement.order == "size" and not rows.is_searching
    return Known(
        age=phrases.age(session.updated_at) if session.updated_at else "",
        project=project_name(session) if rows.has_several_projects else "",
        counts=facts.counts(session),
        diffstat=diffstats.of(session),
        size=arrangement.amounts.get(session.path) if shows_size else None,
        own_prompt=facts.own_prompt(session),
        is_pinned=arrangement.is_pinned(session),
    )
