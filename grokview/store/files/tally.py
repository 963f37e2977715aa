"""Gathers the changes of some prompts, one prompt at a time, into a diff for each file."""

import os
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from grokview.store.checkpoints.marks import PathState
from grokview.store.disk.states import ABSENT, FileState
from grokview.store.files.chain import Chain
from grokview.store.files.hints import Hints
from grokview.store.files.net_change import NetChange
from grokview.store.files.prompt_history import PromptHistory, PromptPeriod, Reach
from grokview.store.files.recorded_edits import UNKNOWN, RecordedEdits, is_told_only_as_recorded
from grokview.store.files.reverts import with_reverts
from grokview.store.files.trail import Change
from grokview.store.model.diffs import FileDiff, Step
from grokview.store.model.entries import Diff
from grokview.store.model.evidence import Edit
from grokview.store.model.progress import Progress, unreported

_MOST_KEPT_BYTES = 32 << 20  # of the states between the steps


@dataclass
class FileTally:
    name: str
    by_agent: NetChange | None = None
    by_others: NetChange | None = None
    steps: list[Step] = field(default_factory=list)
    unplaced: list[Change] = field(default_factory=list)  # edits of a text that is not known
    excerpts: list[Diff] = field(default_factory=list)
    recorded: RecordedEdits | None = None  # in place of `by_agent`, once that cannot hold them all
    is_lossy: bool = False
    has_hunks: bool = False
    has_abandoned_edits: bool = False
    first: Change | None = None  # of all changes, whoever made them
    last: Change | None = None
    follows_unplaced: bool = False

    def agent_diff(self) -> FileDiff | None:
        net = self.by_agent
        steps = tuple(self.steps)
        if self.recorded:
            return self.recorded.diff(steps)
        if net and not net.is_empty:
            known = FileDiff(self.name, net.before, net.after, mixed=net.is_mixed, steps=steps)
            return replace(known, is_from_hunks=self.has_hunks)
        if not self.unplaced:
            return None
        before = ABSENT if self.unplaced[0].before == ABSENT else UNKNOWN
        after = ABSENT if self.unplaced[-1].after == ABSENT else UNKNOWN
        excerpts = tuple(self.excerpts)
        return FileDiff(self.name, before, after, steps=steps, is_known=False, excerpts=excerpts)

    def others_diff(self) -> FileDiff | None:
        net = self.by_others
        if net is None or net.is_empty:
            return None
        return FileDiff(self.name, net.before, net.after, mixed=net.is_mixed)


class Tally:
    """It keeps only a few states of each file, however many prompts it is given."""

    def __init__(self, history: PromptHistory, is_wanted: Callable[[str], bool]) -> None:
        """`is_wanted` tells the real paths of the files to gather."""
        self.files: dict[str, FileTally] = {}  # by real path
        self.with_unseen_commands: list[int] = []
        self.warnings: dict[str, None] = {}  # a set that keeps its order
        self.unstored: dict[str, PathState] = {}
        self.directory = history.workspace.directory
        self._history = history
        self._is_wanted = is_wanted
        self._hints = Hints([])
        self._command_times: list[float] = []
        self._kept_bytes = 0

    def add(
        self,
        period: PromptPeriod,
        reach: Reach,
        counts: Callable[[Change], bool],
        progress: Progress = unreported,
    ) -> None:
        """Add the next prompt's time. `counts` tells the changes to show, by whomever."""
        self._hints.add(period.unseen_commands)
        self._command_times += sorted(command.time for command in period.unseen_commands)
        paths = list(filter(self._is_wanted, period.paths(reach)))
        for done, path in enumerate(paths):
            progress(done / len(paths))
            chain = period.chain(path, reach)
            for change in chain.changes:
                file = self._file(path)
                if counts(change):
                    self._add_gap(path, change)
                    if change.author == "agent":
                        self._add_agents(file, change, chain, period)
                    else:
                        self.add_others(path, change)
                file.first = file.first or change
                file.last = change

    def add_caveats(self, period: PromptPeriod) -> None:
        self.warnings |= dict.fromkeys(period.warnings())
        self.unstored |= {p: state for p, state in period.unstored.items() if self._is_wanted(p)}
        if any(not command.abandoned for command in period.unseen_commands):
            self.with_unseen_commands.append(period.prompt_index)

    def _file(self, path: str) -> FileTally:
        if path not in self.files:
            self.files[path] = FileTally(os.path.relpath(path, self.directory))
        return self.files[path]

    def _add_gap(self, path: str, change: Change) -> None:
        """Add what changed between a file's records in two prompts."""
        file = self.files[path]
        last = file.last
        if last is None or last.after is None or change.before is None:
            return
        if last.after.matches(change.before):
            return
        if file.by_agent and self._hints.probable_command(path, last.end, change.start):
            file.by_agent.add(last.after, change.before)
            file.by_agent.is_mixed = True
        else:
            times = self._command_times
            has_command = bisect_left(times, last.end) < bisect_left(times, change.start)
            self.add_others(path, gap_between(last, change, is_proven=not has_command))

    def add_others(self, path: str, change: Change) -> None:
        """Add a change by someone unknown, less what our reverts did in its time."""
        if change.before is None or change.after is None:
            return
        file = self._file(path)
        state = change.before
        for before, after in [*self._reverts_during(path, change), (change.after, change.after)]:
            if not state.matches(before):
                file.by_others = _plus(file.by_others, state, before)
                file.by_others.is_mixed |= not change.is_proven
            state = after

    def _reverts_during(self, path: str, change: Change) -> list[tuple[FileState, FileState]]:
        writes = with_reverts([], self._history.reverts(path), change.start, change.end)
        edits = (write for write in writes if isinstance(write, Edit))
        return [(edit.before, edit.after) for edit in edits if edit.before and edit.after]

    def _add_agents(
        self, file: FileTally, change: Change, chain: Chain, period: PromptPeriod
    ) -> None:
        file.is_lossy |= chain.is_lossy
        piece = chain.fragments.get(change.edit_id)
        file.has_hunks |= piece is not None and piece.is_hunk
        file.has_abandoned_edits |= change.prompt_index is None
        if change.call_id or change.command:
            file.steps.append(self._step(change, period))
        if file.recorded or is_told_only_as_recorded(change, chain):
            file.recorded = file.recorded or RecordedEdits(file.name, self.directory, file.by_agent)
            file.recorded.add(change, chain)
            file.by_agent = None
            return
        if change.before is None or change.after is None:
            file.unplaced.append(change)
            file.follows_unplaced = True
            if piece:
                file.excerpts.append(Diff(file.name, piece.old, piece.new, piece.placements))
            return
        if file.by_agent and file.follows_unplaced:
            file.by_agent.add_with_all_between(change.after)
        else:
            file.by_agent = _plus(file.by_agent, change.before, change.after)
        file.by_agent.is_mixed |= not change.is_proven
        file.follows_unplaced = False

    def _step(self, change: Change, period: PromptPeriod) -> Step:
        subagent_id = period.subagent_ids.get(change.call_id, "")
        step = Step(change.prompt_index, change.call_id, change.command, subagent_id)
        for state in (change.before, change.after):
            self._kept_bytes += len(state.data or b"") if state else 0
        if self._kept_bytes > _MOST_KEPT_BYTES:
            return step
        return step._replace(before=change.before, after=change.after)


def gap_between(earlier: Change, later: Change, is_proven: bool) -> Change:
    """`is_proven` says that no command of the agent's can have made it."""
    return Change(earlier.after, later.before, "unknown", earlier.end, later.start, is_proven)


def _plus(net: NetChange | None, before: FileState, after: FileState) -> NetChange:
    if net is None:
        return NetChange(before, after)
    net.add(before, after)
    return net
