"""Planning after an interrupted rewind, revert or undo has been rolled back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from grokview.store.disk.places import Places
from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.store.operations.revert import RevertPlan
    from grokview.store.operations.rewind import RewindPlan
    from grokview.store.operations.undo import UndoPlan

    _Plan = TypeVar("_Plan", RewindPlan, RevertPlan, UndoPlan)


def planned(
    places: Places, session: Session, recover: bool, make_plan: Callable[[], _Plan]
) -> _Plan:
    """Make a plan. What a recovery did is told with the plan's warnings, or with its failure."""
    if not recover:
        return make_plan()
    from grokview.store.operations.session_writing import recover_session

    notes: list[str] = recover_session(places, session)
    try:
        plan: _Plan = make_plan()
    except StoreError as error:
        error.args = (" ".join([*notes, str(error)]),)
        raise
    return replace(plan, warnings=(*notes, *plan.warnings))
