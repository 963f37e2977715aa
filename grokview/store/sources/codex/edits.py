"""The clues about files that Codex's patches give: whole texts of some, and hunks of the rest."""

from collections.abc import Iterator
from dataclasses import replace

from grokview.store.disk.states import ABSENT, FileState
from grokview.store.model.diffs import split_lines
from grokview.store.model.entries import Diff
from grokview.store.model.evidence import Edit, Fragment, Move
from grokview.store.model.session import Session
from grokview.store.model.workspace import Workspace
from grokview.store.sources.foreign.edits.work import SpanContent, Work


class CodexClueFinder:
    def __init__(self, session: Session) -> None:
        self.workspace = Workspace(session.cwd)

    def find(self, content: SpanContent) -> Work:
        work = Work()
        for entry in content.entries:
            call = entry.tool
            if call is None or call.status != "completed" or call.by_user:
                continue
            time = entry.time_ms / 1000
            blank = Edit(time, started=time, call_id=call.id)
            for part, (path, edit) in enumerate(self._edits(blank, call.diffs)):
                work.note(self.workspace, path, replace(edit, id=f"{call.id}#{part}"))
        return work

    def _edits(self, blank: Edit, diffs: list[Diff]) -> Iterator[tuple[str, Edit]]:
        by_file: dict[tuple[str, bool, bool], list[Diff]] = {}
        for diff in diffs:
            by_file.setdefault((diff.path, diff.creates, diff.deletes), []).append(diff)
        for of_file in by_file.values():
            yield from self._edits_of_file(blank, of_file)

    def _edits_of_file(self, blank: Edit, diffs: list[Diff]) -> Iterator[tuple[str, Edit]]:
        first = diffs[0]
        path = first.path
        old = FileState(first.old.encode())
        new = FileState(first.new.encode())
        # A patch adds a file, or moves one, over whatever is there.
        arrival = replace(blank, before=ABSENT, creation="unless_known", is_blind=True)
        removal = replace(blank, after=ABSENT, is_blind=True)
        is_whole = len(diffs) == 1 and _is_whole_file(first)
        if first.creates:
            yield path, replace(arrival, after=new)
        elif first.deletes:
            yield path, replace(removal, before=old if first.whole_file else None)
        elif is_whole and first.moved_from:
            yield first.moved_from, replace(removal, before=old)
            yield path, replace(arrival, after=new)
        elif is_whole:
            yield path, replace(blank, before=old, after=new)
        else:
            if first.moved_from:
                move = Move(self.workspace.resolve(first.moved_from), self.workspace.resolve(path))
                yield first.moved_from, replace(removal, move=move)
                yield path, replace(arrival, move=move)
            for diff in diffs:
                if diff.old != diff.new:
                    hunk = Fragment(diff.old, diff.new, diff.placements, is_hunk=True)
                    yield path, replace(blank, fragment=hunk)


def _is_whole_file(hunk: Diff) -> bool:
    """A unified diff has a line after each hunk if the file does. git goes by that too."""
    if not hunk.placements or hunk.placements[0].line > 1:
        return False
    return split_lines(hunk.old.encode())[-1:] != split_lines(hunk.new.encode())[-1:]
