"""The picker's rows: sessions under their parents and under headings, in some order."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from grokview.render import phrases
from grokview.store.model.families import Family, families
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.store.model.search import Hit

_DEEPEST_INDENT = 12  # in cells, two for each level
_STEM_BELOW = {"": "", "├ ": "│ ", "└ ": "  "}  # what continues under each kind of twig


class RowKey(NamedTuple):
    """Names a row, even after the list has been built again."""

    path: str
    session_id: str
    is_group: bool


class SessionRow(NamedTuple):
    session: Session
    twig: str = ""  # the lines that tie it to its parent
    is_group: bool = False  # the row stands for the session's subagents
    children: int = 0
    is_open: bool = True
    folded_ids: frozenset[str] = frozenset()  # of the sessions that are folded away under it
    parent_title: str = ""
    hit: Hit | None = None

    @property
    def key(self) -> RowKey:
        return RowKey(self.session.path, self.session.id, self.is_group)


class Heading(NamedTuple):
    text: str


PickerRow = SessionRow | Heading


def rows_by_day(
    sessions: list[Session], is_pinned: Callable[[Session], bool], toggled: Container[RowKey]
) -> list[PickerRow]:
    """Return the pinned families, then the others under the day of their newest members."""
    roots = families(sessions, stands_apart=is_pinned)
    pinned = [family for family in roots if is_pinned(family.session)]
    others = [family for family in roots if not is_pinned(family.session)]
    rows: list[PickerRow] = []
    if pinned:
        rows += [Heading("Pinned"), *_family_rows(pinned, toggled)]
    for _, group in groupby(others, lambda family: phrases.calendar_day(family.updated_at)):
        of_a_day = list(group)
        rows.append(Heading(phrases.day_name(of_a_day[0].updated_at)))
        rows += _family_rows(of_a_day, toggled)
    return rows


def rows_by_amount(
    sessions: list[Session],
    amounts: Mapping[str, float | None],
    is_pinned: Callable[[Session], bool],
    toggled: Container[RowKey],
) -> list[PickerRow]:
    """Return the pinned, then the largest first, and last those whose amount is unknown.

    `amounts` are by path. A fork has a place of its own, since it has an amount of its own.
    """

    def place(family: Family) -> tuple[bool, bool, float]:
        amount = amounts.get(family.session.path)
        return not is_pinned(family.session), amount is None, -(amount or 0)

    roots = families(sessions, stands_apart=lambda one: is_pinned(one) or not one.is_subagent)
    return list(_family_rows(sorted(roots, key=place), toggled))


def _family_rows(roots: list[Family], toggled: Container[RowKey]) -> list[SessionRow]:
    """Return the rows of the tree of sessions, from top to bottom.

    Forks start unfolded and subagents folded. `toggled` has the `RowKey` of each that is not.
    """
    rows = []
    # A stack, since a chain of forks can be deeper than Python's limit on recursion.
    waiting = [(family, False, "", "", "") for family in reversed(roots)]
    while waiting:
        family, is_group, stem, twig, parent_title = waiting.pop()
        session = family.session
        is_open = not is_group
        if toggled and RowKey(session.path, session.id, is_group) in toggled:
            is_open = not is_open
        children = _children(family, is_group)
        rows.append(
            SessionRow(
                session,
                stem + twig,
                is_group=is_group,
                children=len(children),
                is_open=is_open,
                folded_ids=frozenset() if is_open else _ids_in(children),
                parent_title=parent_title,
            )
        )
        if is_open and children:
            child_stem = (stem + _STEM_BELOW[twig])[-_DEEPEST_INDENT:]
            child_twig = "└ "
            for child, child_is_group in reversed(children):
                waiting.append((child, child_is_group, child_stem, child_twig, session.title))
                child_twig = "├ "
    return rows


def _children(family: Family, is_group: bool) -> list[tuple[Family, bool]]:
    """Return what is listed under a row, each with whether it is a group of subagents."""
    if is_group:
        return [(subagent, False) for subagent in family.subagents]
    children = [(fork, False) for fork in family.forks]
    if family.subagents:
        children.append((family, True))
    return children


def _ids_in(children: list[tuple[Family, bool]]) -> frozenset[str]:
    below: list[Family] = []
    for family, is_group in children:
        below += family.subagents if is_group else [family]
    return frozenset(session.id for family in below for session in family.members())
