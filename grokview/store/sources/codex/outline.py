"""Cuts a thread's lines into spans, and notes what is known of each without its entries."""

from grokview.store.disk.values import as_index, as_int, as_str
from grokview.store.model.conversation import TurnEnd
from grokview.store.model.entries import Compaction
from grokview.store.model.session import one_line
from grokview.store.sources.codex.header import Header
from grokview.store.sources.codex.messages import typed_part
from grokview.store.sources.codex.records import MODEL_OUTPUT, RAN, Item, is_answer
from grokview.store.sources.codex.results import read_result
from grokview.store.sources.codex.subagents import NEWS, REPORTING_TOOLS, News, news_in
from grokview.store.sources.codex.tools import COMMAND_TOOLS
from grokview.store.sources.codex.turns import Prompt, TurnFinder
from grokview.store.sources.codex.usage import Meter
from grokview.store.sources.foreign.spans import Span

_COPYING_GAP_MS = 300  # no line of a copy is written so long after the one before it


class Outline:
    """Is given the records of a thread's files in order, each file after `begin_file`."""

    def __init__(self, is_subagent: bool) -> None:
        self.spans: list[Span] = []
        self.splits = 0  # how often a span that may have been read has lost lines
        self.cwds: dict[Span, str] = {}
        self.late_news: dict[Span, list[News]] = {}  # of subagents that outlived their turns
        self._finder = TurnFinder(is_subagent)
        self._meter = Meter()
        self._header = Header()
        self._cwd = ""
        self._shown_to = 0  # the position up to which the spans may have been read
        self._last_copied_ms = 0  # while an old release's fork copies its parent's lines
        self._task_id = ""
        self._by_task: dict[str, Span] = {}
        self._by_subagent: dict[str, Span] = {}
        self._tools: dict[str, str] = {}  # by the id of each call that has no result yet
        self._typed: list[tuple[Span, int]] = []  # where each is, of all that a rollback can drop

    def begin_file(self, position: int, header: Header, parent: Span | None) -> None:
        self._header = header
        self._cwd = header.cwd
        self._last_copied_ms = 0
        self._meter.family_id = header.id
        self._open(position, parent, round(header.created_at * 1000))

    def cut(self, position: int) -> Span | None:
        """Return the span that ends here, where another file goes on from."""
        kept = self.spans[-1]
        if kept.position == position:
            return kept.parent
        self._open(position, kept, kept.time_ms)
        return kept

    def pause(self, position: int, is_at_end: bool) -> None:
        """Note that the spans may be read before the next record."""
        if is_at_end and (prompt := self._finder.prompt_at_end()):
            self._open_prompt(prompt)
        self._shown_to = position

    def take(self, item: Item, end: int) -> None:
        if self._last_copied_ms:
            is_copy = item.time_ms - self._last_copied_ms < _COPYING_GAP_MS
            self._last_copied_ms = item.time_ms if is_copy else 0
        if prompt := self._finder.prompt_at(item):
            self._open_prompt(prompt)
        span = self.spans[-1]
        if self._finder.interjection is not None:
            self._typed.append((span, self._finder.interjection))
        kind = item.kind
        if kind in MODEL_OUTPUT:
            span = self._take_output(item)
        elif kind in RAN:
            span = self._take_ran(item)
        elif kind == "result":
            self._take_result(item)
        elif kind in NEWS:
            self._take_news(item)
        else:
            self._take_event(item)
            span = self.spans[-1]
        span.add(item.position, end)

    def _open(self, position: int, parent: Span | None, time_ms: int) -> Span:
        span = Span(position=position, parent=parent, time_ms=time_ms)
        self.spans.append(span)
        self.cwds[span] = self._cwd
        self._tools.clear()
        return span

    def _time_of(self, time_ms: int) -> int:
        """A copied line has the time of the copying. It is known only to be older than the fork."""
        return round(self._header.created_at * 1000) - 2 if self._last_copied_ms else time_ms

    def _open_prompt(self, prompt: Prompt) -> None:
        """Its first lines may have gone to the span before it."""
        before = self.spans[-1]
        span = before
        if before.position < prompt.position:
            span = self._open(prompt.position, before, 0)
            _move_lines(before, span)
        if prompt.position < self._shown_to:
            self.splits += 1
        span.is_prompt = prompt.reason != "direct_bash"  # the model never answers a `!` command
        span.time_ms = self._time_of(prompt.time_ms)
        span.preview = one_line(typed_part(prompt.text))
        span.reason = prompt.reason
        self._by_task[self._task_id] = span
        if span.is_prompt:
            self._typed.append((span, span.position))
        elif not self._finder.is_in_task:
            span.end = TurnEnd(prompt.position, None)

    def _take_output(self, item: Item) -> Span:
        span = self.spans[-1]
        if span.end and self._finder.is_in_task:  # a turn that had no prompt
            span = self._open(item.position, span, self._time_of(item.time_ms))
            self._by_task[self._task_id] = span
        span.end = None
        body = item.body
        if item.kind == "call":
            name = as_str(body.get("name") or body.get("type"))
            self._tools[item.call_id] = name
            if name == "apply_patch" or "apply_patch" in str(body.get("arguments")):
                span.may_edit = True
        elif is_answer(item) and not self._finder.is_in_task:
            span.end = self._end_at(item)
        return span

    def _take_ran(self, item: Item) -> Span:
        """Return the span of the turn that ran it."""
        span = self.spans[-1]
        if item.turn_id:
            span = self._by_task.get(item.turn_id, span)
        if item.kind == "command":
            span.last_command_failed = bool(as_int(item.body.get("exit_code")))
            self._tools.pop(item.call_id, None)
        elif item.kind == "file_change":
            span.may_edit = True
        return span

    def _take_result(self, item: Item) -> None:
        tool = self._tools.pop(item.call_id, "")
        if tool in COMMAND_TOOLS:
            outcome = read_result(item.body.get("output")).outcome
            self.spans[-1].last_command_failed = outcome == "failed"
        elif tool in REPORTING_TOOLS:
            self._take_news(item)

    def _take_news(self, item: Item) -> None:
        span = self.spans[-1]
        for news in news_in(item):
            began_in = self._by_subagent.get(news.about)
            if began_in is None and news.is_start and news.thread_id:
                self._by_subagent[news.thread_id] = span
                self._by_subagent[news.name or news.thread_id] = span
                span.subagent_ids.append(news.thread_id)
            elif began_in and began_in is not span:
                self.late_news.setdefault(began_in, []).append(news)
                began_in.revision += 1

    def _take_event(self, item: Item) -> None:
        span = self.spans[-1]
        body = item.body
        match item.kind:
            case "usage":
                self._meter.take_record(span, item, self._time_of(item.time_ms))
            case "token_count":
                self._meter.take_count(span, item, self._time_of(item.time_ms))
                self._measure_compaction(span)
            case "settings":
                self._meter.model = as_str(body.get("model")) or self._meter.model
                self._cwd = as_str(body.get("cwd")) or self._cwd
                if span.is_prompt and span.end is None:
                    self.cwds[span] = self._cwd
            case "task_start":
                self._task_id = item.turn_id
                self._meter.begin_task()
            case "task_end" | "abort" if span.end is None:
                span.end = self._end_at(item)
                span.was_interrupted = item.kind == "abort"
                self._task_id = ""
            case "compaction":
                before = self._meter.measured
                span.compactions.append(Compaction(item.position, before, self._meter.estimated))
            case "rollback":
                self._roll_back(item)
            case "header":
                self._take_header(item)

    def _end_at(self, item: Item) -> TurnEnd:
        elapsed_ms = as_index(item.body.get("duration_ms"))
        began_ms = self.spans[-1].time_ms
        if elapsed_ms is None and 0 < began_ms <= item.time_ms and not self._last_copied_ms:
            elapsed_ms = item.time_ms - began_ms
        return TurnEnd(item.position, elapsed_ms)

    def _measure_compaction(self, span: Span) -> None:
        """Newer releases estimate what is left only after they have written the compaction."""
        estimated = self._meter.estimated
        if estimated and span.compactions and span.compactions[-1].tokens_after is None:
            span.compactions[-1] = span.compactions[-1]._replace(tokens_after=estimated)

    def _take_header(self, item: Item) -> None:
        """A second one begins a copy of the parent's lines."""
        self._meter.family_id = as_str(item.body.get("id"))
        header = self._header
        if header.parent_id and not header.is_subagent and self._meter.family_id != header.id:
            self._last_copied_ms = item.time_ms

    def _roll_back(self, item: Item) -> None:
        """Codex counts text that was typed during a turn as a turn."""
        count = as_index(item.body.get("num_turns"))
        if not count or not self._typed:
            return
        span, position = self._typed[-count:][0]
        del self._typed[-count:]
        kept = span.parent
        if position > span.position:
            self._split(span, position)
            kept = span
        self._open(item.position, kept, self._time_of(item.time_ms))

    def _split(self, span: Span, position: int) -> None:
        rest = Span(position=position, parent=span, time_ms=span.time_ms, may_edit=span.may_edit)
        _move_lines(span, rest)
        later = self.spans.index(span) + 1
        for child in self.spans[later:]:
            if child.parent is span:
                child.parent = rest
        self.spans.insert(later, rest)
        self.cwds[rest] = self.cwds[span]
        self.splits += 1


def _move_lines(span: Span, successor: Span) -> None:
    """Give a span's successor the lines from its own position on."""
    ranges = span.ranges
    span.ranges = []
    span.size = 0
    for start, end in ranges:
        middle = min(max(start, successor.position), end)
        if start < middle:
            span.add(start, middle)
        if middle < end:
            successor.add(middle, end)
