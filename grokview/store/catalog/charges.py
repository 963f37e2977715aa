"""Charging each turn to one session, though forks copy turns and parents include subagents'."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from grokview.store.model.session import Session
from grokview.store.model.spending import Charge
from grokview.store.model.usage import TurnUsage, Usage, is_inherited

_DELETED_TITLE = "(deleted session)"


class _SubagentTurn(NamedTuple):
    subagent: Session
    turn: TurnUsage


def charges(usages: dict[Session, Usage]) -> list[Charge]:
    """Return what these sessions paid for. A parent that is not among them counts as deleted."""
    return list(_Ledger(usages).charges())


class _Ledger:
    def __init__(self, usages: dict[Session, Usage]) -> None:
        self._usages = usages
        self._oldest_first = sorted(usages, key=lambda each: (each.created_at, each.path))
        self._by_id = {session.id: session for session in reversed(self._oldest_first)}
        self._counted: set[str] = set()  # the keys of turns
        self._calls_left: dict[str, int] = {}  # of subagents, by the key of the turn that has them
        self._spawners: dict[str, list[Session]] = defaultdict(list)  # by the subagent's id
        for session, usage in usages.items():
            for subagent_id in usage.subagent_ids:
                self._spawners[subagent_id].append(session)

    def charges(self) -> Iterator[Charge]:
        of_subagents = []
        for session in self._oldest_first:
            own = self._new(self._usages[session].own(session).turns)
            if session.is_subagent:
                of_subagents += [_SubagentTurn(session, turn) for turn in own]
            else:
                yield from (Charge(session, turn) for turn in own)
        for session in self._oldest_first:
            yield from self._of_deleted_parent(session)
        # The newest first, so that one whose usage grok lost does not pass for a later one.
        for subagent, turn in sorted(of_subagents, key=lambda each: -each.turn.time_ms):
            head = self._head(subagent)
            if not self._is_included(subagent, turn, head):
                yield Charge(head, self._as_billed(turn, head))

    def _as_billed(self, turn: TurnUsage, head: Session) -> TurnUsage:
        """Mark a subagent's turn if a bill of its parent's includes it."""
        bills = (each for each in self._usages[head].turns if each.is_bill)
        is_billed = any(bill.time_ms >= turn.time_ms for bill in bills)
        return replace(turn, is_billed=True) if is_billed else turn

    def _new(self, turns: list[TurnUsage]) -> list[TurnUsage]:
        """Return those of a session's turns that no other has had, and note them all."""
        counted = self._counted
        new = [turn for turn in turns if counted.isdisjoint((turn.key, turn.other_key))]
        counted.update(turn.key for turn in turns if turn.is_recorded and turn.time_ms)
        counted.update(turn.other_key for turn in turns if turn.other_key)
        return new

    def _of_deleted_parent(self, fork: Session) -> list[Charge]:
        if not fork.is_copy or not fork.parent_id or fork.is_subagent:
            return []
        if fork.parent_id in self._by_id and fork.parent_id != fork.id:
            return []
        inherited = [turn for turn in self._usages[fork].turns if is_inherited(turn, fork)]
        parent = fork._replace(id=fork.parent_id, title=_DELETED_TITLE, parent_id=None)
        return [Charge(parent, turn, is_deleted=True) for turn in self._new(inherited)]

    def _head(self, subagent: Session) -> Session:
        """Return the session that a subagent works for; if that has gone, the topmost subagent."""
        passed = [subagent]
        while passed[-1].is_subagent:
            parent = self._by_id.get(passed[-1].parent_id or "")
            if parent is None or parent in passed:
                break
            passed.append(parent)
        return passed[-1]

    def _is_included(self, subagent: Session, turn: TurnUsage, head: Session) -> bool:
        """Whether a parent's turn includes a subagent's. If so, those calls of it are used up."""
        if not turn.is_recorded:
            return False
        # If the parent has gone, its forks still have its turns.
        parents = self._spawners[subagent.id] if head.is_subagent else [head]
        later = [
            each
            for parent in parents
            for each in self._usages[parent].turns
            if each.is_recorded and each.time_ms >= subagent.created_at * 1000 - 1
        ]
        if later and later[0].subagent_calls is None:  # the turn that began it says no more
            return not later[0].is_partial
        for each in later:
            has = each.calls if each.subagent_calls is None else each.subagent_calls
            left = self._calls_left.get(each.key, has)
            if each.time_ms >= turn.time_ms and left >= max(1, turn.calls):
                self._calls_left[each.key] = left - turn.calls
                return True
        return False
