"""The picker's rows: their order and headings, and how one is painted."""

import time

import pytest

from grokview.render.lines import plain, width_of
from grokview.render.palette import palette_for
from grokview.render.session_columns import Columns
from grokview.render.session_preview import digest
from grokview.render.session_rows import Heading, SessionRow, rows_by_amount, rows_by_day
from grokview.render.sessions import Known, cells_of, session_lines
from grokview.store.model.clock import parse_time
from grokview.store.model.details import Exchange
from grokview.store.model.diffs import Diffstat
from grokview.store.model.session import Session
from grokview.store.model.source import Counts
from grokview.store.model.status import Status

PALETTE = palette_for(True, "#ffffff", "#000000")


def session(name, when="2026-01-01T00:00:00Z", **fields):
    return Session(name, name, "/work", path=name, updated_at=parse_time(when) or 0, **fields)


def outline(rows):
    return [f"[{row.text}]" if isinstance(row, Heading) else row.session.id for row in rows]


def painted(row, known, width=76):
    cells = cells_of(row, known, PALETTE)
    columns = Columns()
    columns.make_room_for(cells)
    (line,) = session_lines(row, known, cells, columns.layout(width), PALETTE, width)
    assert width_of(line) == width
    return " ".join(plain(line).split())


@pytest.mark.parametrize(
    ("now", "then", "heading"),
    [
        ("2026-12-25T00:00:01-05:00", "2026-12-24T23:59:59-05:00", "Yesterday"),
        ("2026-12-25T23:59:59-05:00", "2026-12-25T00:00:00-05:00", "Today"),
        ("2026-12-25T12:00:00-05:00", "2026-12-22T23:00:00-05:00", "Tuesday 22 Dec"),
        ("2027-01-01T12:00:00-05:00", "2026-12-31T12:00:00-05:00", "Yesterday"),
        ("2027-01-01T12:00:00-05:00", "2026-12-02T12:00:00-05:00", "Wednesday 2 Dec 2026"),
        # The 8th of March has 23 hours, and the 1st of November 25.
        ("2026-03-09T00:30:00-04:00", "2026-03-08T00:10:00-05:00", "Yesterday"),
        ("2026-03-09T00:30:00-04:00", "2026-03-07T23:50:00-05:00", "Saturday 7 Mar"),
        ("2026-11-01T23:30:00-05:00", "2026-11-01T00:10:00-04:00", "Today"),
        ("2026-11-01T23:30:00-05:00", "2026-10-31T00:10:00-04:00", "Yesterday"),
        ("2026-12-25T12:00:00-05:00", "", "Undated"),
    ],
)
def test_a_heading_is_a_local_calendar_day(now, then, heading, in_new_york, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: parse_time(now))
    assert rows_by_day([session("one", then)], lambda _: False, ())[0] == Heading(heading)


def test_the_pinned_come_first_and_a_family_goes_by_its_newest_member():
    sessions = [
        session("parent", "2020-01-01T12:00:00Z"),
        session("fork", "2020-01-03T12:00:00Z", parent_id="parent"),
        session("pinned fork", "2020-01-02T12:00:00Z", parent_id="parent"),
        session("other", "2020-01-02T12:00:00Z"),
    ]

    def is_pinned(one):
        return one.id == "pinned fork"

    assert " | ".join(outline(rows_by_day(sessions, is_pinned, ()))) == (
        "[Pinned] | pinned fork | [Friday 3 Jan 2020] | parent | fork | "
        "[Thursday 2 Jan 2020] | other"
    )
    costs = {"parent": 0.0, "fork": None, "pinned fork": 1.0, "other": 2.0}
    by_cost = outline(rows_by_amount(sessions, costs, is_pinned, ()))
    assert by_cost == ["pinned fork", "other", "parent", "fork"]


def test_a_fork_says_how_it_differs_from_its_parent():
    fork = session("Cart", parent_id="parent")
    under = SessionRow(fork, twig="└ ", parent_title="Cart")
    known = Known("1m", counts=Counts(4, None, False, 3), own_prompt="Use credit")
    assert painted(under, known).startswith("└ fork at #3: Use credit 4 prompts")
    assert "#3: no prompt of its own yet" in painted(under, known._replace(own_prompt=""))
    assert "fork at #3: Cart · Use credit" in painted(SessionRow(fork), known)
    renamed = under._replace(session=fork._replace(title="Mine", title_is_manual=True))
    assert "fork at #3: Mine · Use credit" in painted(renamed, known)


def test_a_status_keeps_its_word_and_its_clock_and_any_width_is_filled_exactly():
    row = SessionRow(session("Upgrade the ORM 收据" * 9, branch="perf/csv"))
    known = Known("1m", "shop", Counts(31, 1.5, False), Diffstat(3, 310, 95), is_pinned=True)
    busy = known._replace(status=Status("working", "pytest\x1b\n" + "x" * 99, 100), now=142)
    line = painted(row, busy)
    assert line.startswith("● ★ Upgrade the ORM")
    assert "working pytest␛ x" in line
    assert line.endswith("… 0:42 +310 -95 1m")
    for width in range(6, 130):
        for one in (known, busy, known._replace(status=Status("idle"))):
            painted(row._replace(is_open=False), one._replace(folds_a_need=True), width)


@pytest.mark.parametrize("height", [1, 2, 5, 6, 11, 20])
def test_the_digest_fills_its_pane_and_ends_with_the_last_exchange(height):
    exchanges = [
        Exchange(f"#{number}", None, "Ask", "\n\n".join(["Answer"] * (number % 3 * 6 + 1)))
        for number in range(7)
    ]
    lines = [plain(line).strip() for line in digest(exchanges, PALETTE, 40, height)]
    assert len(lines) == height
    assert lines[0].startswith("#")
    assert [line for line in lines if line.startswith("#")][-1].startswith("#6 Ask")
