"""Codex's threads. Their rollouts say which there are; its database, if any, says more of them."""

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from grokview.store.disk.values import as_dict
from grokview.store.model.session import UNTITLED, Session
from grokview.store.sources.codex.database import Row, read_names, read_rows
from grokview.store.sources.codex.header import Header, read_header
from grokview.store.sources.codex.opening import Opening, read_opening
from grokview.store.sources.codex.rollouts import Rollout, rollouts_by_thread, root_of
from grokview.store.sources.foreign.files import first_text, folders, modified_at
from grokview.store.sources.foreign.memo import Memo
from grokview.store.sources.foreign.scans import Scanned, Scope, lost_names

_INTERACTIVE = (None, "cli", "vscode", {"custom": "atlas"}, {"custom": "chatgpt"})
_NAMES_FILE = "session_index.jsonl"
_FRESH_SECONDS = 1  # for which questions about relatives are answered from one look at the store


class CodexListing:
    def __init__(self) -> None:
        self._memos = _Memos()
        self._last: _Threads | None = None

    def scan(self, root: Path, scope: Scope) -> Scanned:
        folders(root / "sessions")  # it raises if that cannot be read
        threads = self._look(root)
        if threads.names.is_damaged:
            scope.warnings.append(lost_names(str(root / _NAMES_FILE)))
        for thread_id in threads.newest_first(scope):
            session = threads.session(thread_id, scope)
            # A subagent comes after its parent, unless it is asked for.
            if session and (scope.id_prefix or not threads.has_parent(session)):
                yield session
                yield from threads.descendants(thread_id)
        if threads.failure:
            raise threads.failure

    def relative(self, session: Session, session_id: str) -> Session | None:
        root = root_of(session.path)
        return self._fresh(root).session(session_id) or self._look(root).session(session_id)

    def subagents(self, session: Session) -> list[Session]:
        return self._fresh(root_of(session.path)).subagents(session.id)

    def _look(self, root: Path) -> "_Threads":
        self._last = _Threads(root, self._memos)
        return self._last

    def _fresh(self, root: Path) -> "_Threads":
        last = self._last
        if last and last.root == root and time.monotonic() - last.seen_at < _FRESH_SECONDS:
            return last
        return self._look(root)


class _Memos:
    def __init__(self) -> None:
        self.headers = Memo(read_header)
        self.openings = Memo(read_opening)
        self.names = Memo(read_names)


class _Threads:
    """One look at the store."""

    def __init__(self, root: Path, memos: _Memos) -> None:
        self.root = root
        self.seen_at = time.monotonic()
        self.failure: OSError | None = None
        self._memos = memos
        self._rollouts = rollouts_by_thread(root)
        self.names = memos.names.of(str(root / _NAMES_FILE))
        self._rows: dict[str, Row] = {}
        try:
            self._rows = read_rows(root)
        except OSError as error:
            self.failure = error

    def newest_first(self, scope: Scope) -> list[str]:
        return sorted(filter(scope.has_id, self._rollouts), key=self._updated_at, reverse=True)

    def has_parent(self, session: Session) -> bool:
        return session.is_subagent and session.parent_id in self._rollouts

    def subagents(self, thread_id: str) -> list[Session]:
        found = (self.session(child) for child in self._subagent_ids.get(thread_id, []))
        return [session for session in found if session]

    def descendants(self, thread_id: str) -> Iterator[Session]:
        waiting = [thread_id]
        while waiting:
            for subagent in self.subagents(waiting.pop()):
                if subagent.id != thread_id:  # in case of a circle
                    waiting.append(subagent.id)
                    yield subagent

    def session(self, thread_id: str, scope: Scope | None = None) -> Session | None:
        if thread_id not in self._rollouts:
            return None
        live = self._live(thread_id)
        row = self._rows.get(thread_id, Row())
        if modified_at(live.path) is None:
            return None
        if scope and row.cwd and not scope.has_directory(row.cwd):
            return None
        header = self._header(thread_id)
        opening = self._opening(thread_id, row)
        cwd = row.cwd or header.cwd or opening.cwd
        if not cwd or (scope and not row.cwd and not scope.has_directory(cwd)):
            return None
        source = row.source or header.source
        is_subagent = "subagent" in as_dict(source)
        is_archived = row.is_archived or "archived_sessions" in Path(live.path).parts
        name = row.name or self.names.by_id.get(thread_id)
        updated = self._updated_at(thread_id)
        return Session(
            id=thread_id,
            title=first_text(name, header.name, opening.prompt) or UNTITLED,
            cwd=cwd,
            path=live.path,
            updated_at=updated,
            source="codex",
            parent_id=header.parent_id,
            kind=_kind(source),
            hidden=is_subagent or is_archived or source not in _INTERACTIVE,
            created_at=header.created_at or updated,
            model=opening.model,
            branch=row.branch or first_text(header.branch),
            is_empty=not (opening.is_used or header.parent_id),
        )

    def _live(self, thread_id: str) -> Rollout:
        rollouts = self._rollouts[thread_id]
        name = self._rows.get(thread_id, Row()).rollout_name
        named = [each for each in rollouts if name and each.path.endswith((name, f"{name}.zst"))]
        return (named or rollouts)[-1]

    def _updated_at(self, thread_id: str) -> float:
        row = self._rows.get(thread_id, Row())
        return row.updated_at or modified_at(self._live(thread_id).path) or 0.0

    def _header(self, thread_id: str) -> Header:
        """Return the earliest: a rewind's says neither when the thread began nor where from."""
        for path in self._paths(thread_id):
            try:
                if header := self._memos.headers.of(path):
                    return header
            except OSError:
                continue
        return Header()

    def _opening(self, thread_id: str, row: Row) -> Opening:
        if row.first_prompt and row.cwd and row.model:
            return Opening(row.cwd, row.first_prompt, row.model, is_used=True)
        openings = []
        for path in self._paths(thread_id):
            try:
                openings.append(self._memos.openings.of(path))
            except OSError:
                continue
        return Opening(
            cwd=next((each.cwd for each in openings if each.cwd), ""),
            prompt=first_text(row.first_prompt, *(each.prompt for each in openings)),
            model=first_text(row.model, *(each.model for each in reversed(openings))),
            is_used=bool(row.first_prompt) or any(each.is_used for each in openings),
        )

    def _paths(self, thread_id: str) -> list[str]:
        return [each.path for each in self._rollouts[thread_id] if modified_at(each.path)]

    @cached_property
    def _subagent_ids(self) -> dict[str, list[str]]:
        """By the id of their parent."""
        by_parent = defaultdict(list)
        for thread_id in self._rollouts:
            source = self._rows.get(thread_id, Row()).source
            if source is None or _kind(source) == "subagent":
                header = self._header(thread_id)
                if header.is_subagent and header.parent_id:
                    by_parent[header.parent_id].append(thread_id)
        return by_parent


def _kind(source: object) -> str:
    if "subagent" in as_dict(source):
        return "subagent"
    return "headless" if source == "exec" else ""
