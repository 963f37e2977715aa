"""What one session's own directory says about files, leaving its relatives aside."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from grokview.store.model.evidence import Moment
from grokview.store.model.progress import Progress, unreported
from grokview.store.sources.grok.files.inherited import Inherited, read_inherited
from grokview.store.sources.grok.files.pairs import MatchedPairs
from grokview.store.sources.grok.files.turns import LoggedTurn, TurnReader
from grokview.store.sources.grok.files.workspace import workspace_of
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.taken_back import TakenBack, read_taken_back


class OwnEvidence:
    """Each file is read when it is first needed."""

    def __init__(self, stored: SessionFiles) -> None:
        self.stored = stored
        self.workspace = workspace_of(stored.session)
        self.outline = stored.outline

    @cached_property
    def points(self) -> Points:
        return Points(self.stored.point_lines, self.outline, self.outline.surviving())

    @cached_property
    def taken_back(self) -> TakenBack:
        return read_taken_back(self.stored.directory)

    @cached_property
    def inherited(self) -> Inherited:
        return read_inherited(self.stored.directory)

    @cached_property
    def turn_reader(self) -> TurnReader:
        return TurnReader(self.stored, self.points)

    def spans_since(self, offset: float) -> list[Span]:
        """Return the spans of every branch that start at an offset of the log, or later."""
        spans = self.outline.spans
        return spans[bisect_left(spans, offset, key=lambda span: span.start) :]

    def turns_since(self, moment: Moment, progress: Progress = unreported) -> list[LoggedTurn]:
        """Return the turns of every branch from a moment on, in the order in which they ran."""
        spans = self.spans_since(moment.position)
        turns = []
        for done, span in enumerate(spans):
            progress(done / len(spans))
            turns.append(self.turn_reader.read(span))
        for turn in self.inherited.turns:
            if turn.time >= moment.time:
                earlier = [known for known in turns if known.time <= turn.time]
                turns.insert(len(earlier), turn)
        return turns

    def editing_turns_before(
        self, moment: Moment, with_snapshots_too: bool
    ) -> Iterator[LoggedTurn]:
        """Yield the earlier turns that edited files. Those with snapshots come only if asked."""
        left_out = set() if with_snapshots_too else self.points.starts_with_snapshots()
        for span in self.outline.spans:
            if span.start in left_out and span.kind == "prompt":
                continue
            if span.edits and span.start < moment.position:
                yield self.turn_reader.read(span)
        yield from (turn for turn in self.inherited.turns if turn.time < moment.time)

    def pairs_of(self, turns: list[LoggedTurn], moment: Moment) -> MatchedPairs:
        """Return the snapshots from a moment on, each matched with its turn."""
        pairs = MatchedPairs(self.workspace)
        pairs.load(self.points, {turn.key: turn for turn in turns}, moment.position)
        return pairs
