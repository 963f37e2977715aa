"""Turns the calls of one span of Claude Code's into clues."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from grokview.store.disk.states import ABSENT, FileState, read_state
from grokview.store.disk.values import Json, as_dict, as_dicts, as_str, encodable
from grokview.store.model.clock import parse_time
from grokview.store.model.evidence import Creation, Edit, Sighting
from grokview.store.model.session import Session
from grokview.store.model.workspace import Workspace
from grokview.store.sources.claude.edits import outcomes, spelling
from grokview.store.sources.claude.edits.backups import backups_in
from grokview.store.sources.claude.edits.outcomes import Answered, LastSeen, Outcome
from grokview.store.sources.foreign.edits.work import SpanContent, Work
from grokview.store.sources.foreign.reader import Record

_EDITING: dict[str, Callable[[Answered, LastSeen], Outcome]] = {
    "Edit": outcomes.of_edit,
    "MultiEdit": outcomes.of_edit,
    "Write": outcomes.of_write,
    "NotebookEdit": outcomes.of_notebook_edit,
}
_OWN_FOLDERS = ("plans", "projects")  # the second has its memory


class ClaudeClueFinder:
    def __init__(self, session: Session) -> None:
        transcript = Path(session.path)
        root = next((up.parent for up in transcript.parents if up.name == "projects"), transcript)
        self.workspace = Workspace(session.cwd, private=[str(root / one) for one in _OWN_FOLDERS])
        self._backups = root / "file-history" / session.id

    def find(self, content: SpanContent) -> Work:
        work = Work()
        for path, read_backup in backups_in(content.records, self._backups).items():
            work.backups[self.workspace.resolve(path)] = read_backup
        turn = _Turn(self.workspace, work)
        for name, call, blank in _answered_calls(content.records):
            if name in _EDITING:
                turn.add_edit(name, call, blank)
            elif name == "Read":
                turn.add_read(call, blank.time)
        return work


def _answered_calls(records: list[Record]) -> Iterator[tuple[str, Answered, Edit]]:
    """Yield each call that succeeded: its tool, its records, and an edit with its times and id."""
    asked: dict[str, tuple[Json, float]] = {}
    for _, data in records:
        blocks = as_dicts(as_dict(data.get("message")).get("content"))
        for block in blocks:
            if block.get("type") == "tool_use":
                asked[as_str(block.get("id"))] = (block, _time_of(data))
                continue
            call_id = as_str(block.get("tool_use_id"))
            if block.get("type") != "tool_result" or call_id not in asked:
                continue
            use, started = asked.pop(call_id)
            details = as_dict(data.get("toolUseResult")) if len(blocks) == 1 else {}
            said = as_str(block.get("content"))
            if block.get("is_error") or details.get("error") or said.startswith("<tool_use_error>"):
                continue
            time = _time_of(data) or started
            blank = Edit(time, started=started, id=call_id, has_unique_id=True, call_id=call_id)
            yield as_str(use.get("name")), Answered(as_dict(use.get("input")), details, said), blank


def _time_of(data: Json) -> float:
    return parse_time(data.get("timestamp")) or 0.0


class _Turn:
    def __init__(self, workspace: Workspace, work: Work) -> None:
        self._workspace = workspace
        self._work = work
        self._seen: dict[str, str | None] = {}  # by real path: the last whole text
        self._copies: dict[str, bytes] = {}  # by real path: a version that has its line ends

    def add_read(self, call: Answered, time: float) -> None:
        file = as_dict(call.details.get("file"))
        text = file.get("content")
        recorded = as_str(file.get("filePath"))
        if call.details.get("type") != "text" or not recorded or not isinstance(text, str):
            return
        line_count = text.count("\n") + 1
        is_whole = file.get("startLine") == 1 and file.get("totalLines") == line_count
        if not is_whole or "truncat" in "".join(file).lower():
            return
        path = self._workspace.resolve(recorded)
        self._seen[path] = encodable(text)
        # Before the turn's first edit, a sighting adds nothing to what that edit records.
        if path in self._work.clues:
            copy = self._copy(path)
            state = spelling.as_found(spelling.with_its_mark(encodable(text), copy), copy)
            self._work.note(self._workspace, recorded, Sighting(state, time))

    def add_edit(self, tool: str, call: Answered, blank: Edit) -> None:
        recorded = _path_of(call)
        if not recorded:
            return
        path = self._workspace.resolve(recorded)
        outcome = _EDITING[tool](call, partial(self._last_seen, path))
        self._seen[path] = outcome.after
        # The user changed what the agent proposed, so the lines are not all the agent's.
        blank = replace(blank, is_confirmed=not call.details.get("userModified"))
        for part, fragment in enumerate(outcome.fragments):
            spelled = spelling.with_its_line_ends(fragment, self._copy(path))
            edit = replace(blank, id=f"{blank.id}#{part}", fragment=spelled)
            self._work.note(self._workspace, recorded, edit)
        if not outcome.fragments:
            edit = self._whole_edit(path, tool, outcome, blank)
            self._work.note(self._workspace, recorded, edit)

    def _whole_edit(self, path: str, tool: str, outcome: Outcome, blank: Edit) -> Edit:
        if outcome.creates:
            after = None if outcome.after is None else FileState(outcome.after.encode())
            self._copies[path] = (outcome.after or "").encode()
            creation: Creation | None = None if tool == "Write" else "or_empty"
            return replace(blank, before=ABSENT, after=after, creation=creation)
        copy = self._copy(path)
        before = None if outcome.before is None else spelling.as_found(outcome.before, copy)
        if tool == "Write" and not spelling.has_crlf(_on_disk(path)):
            copy = b""  # some releases keep the file's line ends, and others do not
        after = None if outcome.after is None else spelling.as_written(outcome.after, copy)
        if after and after.data:
            self._copies[path] = after.data
        edit = replace(blank, before=before, after=after)
        return edit if before else replace(edit, is_blind=True, written=outcome.written)

    def _last_seen(self, path: str) -> str | None:
        if path not in self._seen:
            data = self._backup(path)
            return None if data is None else spelling.as_read(data)
        text = self._seen[path]
        return None if text is None else spelling.with_its_mark(text, self._copy(path))

    def _backup(self, path: str) -> bytes | None:
        read_backup = self._work.backups.get(path)
        state = read_backup() if read_backup else None
        return state.data if state else None

    def _copy(self, path: str) -> bytes:
        if path not in self._copies:
            self._copies[path] = self._backup(path) or _on_disk(path)
        return self._copies[path]


def _path_of(call: Answered) -> str:
    named = (
        call.details.get("filePath"),
        call.arguments.get("file_path"),
        call.arguments.get("notebook_path"),
    )
    return next(filter(None, map(as_str, named)), "")


def _on_disk(path: str) -> bytes:
    try:
        return read_state(path).data or b""
    except OSError:
        return b""
