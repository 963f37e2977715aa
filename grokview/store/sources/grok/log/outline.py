"""Numbers prompts and resolves branches. Everything else takes its numbers from here."""

from msgspec import Struct

from grokview.store.disk.values import as_dict, as_index, as_int, as_str
from grokview.store.model.usage import TurnUsage
from grokview.store.sources.grok.log.records import Record
from grokview.store.sources.grok.log.spans import AbandonedSpans, LoggedCompaction, Span, SpanKind
from grokview.store.sources.grok.wrappers import is_all_injected, preview_of


class Outline(Struct):
    """Fed the log's records in order, it keeps the spans and knows which survive."""

    spans: list[Span] = []
    live: list[int] = []
    branches: list[AbandonedSpans] = []
    # On resume grok counts runs of text rather than prompts, and the two can differ.
    resume_count: int = 0
    first_number: int = 0
    provisional: bool = False  # fed from the middle, so numbers come from the stored indexes
    indexed: bool = False
    in_run: bool = False
    in_text_run: bool = False
    run_is_prompt: bool = False
    run_index: int | None = None
    after_marker: bool = True

    def surviving(self) -> list[Span]:
        return [self.spans[position] for position in self.live]

    def prompts(self) -> list[Span]:
        return [span for span in self.surviving() if span.is_prompt]

    def prompt_count(self) -> int:
        last = self.spans[self.live[-1]].turn if self.live else None
        return self.first_number if last is None else last + 1

    def lineage(self, position: int | None) -> list[Span]:
        """The history that ends with this span, on whichever branch it is."""
        found = []
        while position is not None:
            found.append(self.spans[position])
            position = found[-1].parent
        return found[::-1]

    def current(self, offset: int) -> Span:
        """The span that a line at `offset` continues."""
        return self.begin(offset, "gap") if self.after_marker else self.spans[-1]

    def begin(self, offset: int, kind: SpanKind) -> Span:
        last = self.spans[self.live[-1]] if self.live else None
        span = Span(
            position=len(self.spans),
            kind=kind,
            start=offset,
            end=offset,
            parent=last.position if last else None,
            turn=self.prompt_count() if kind == "prompt" else last.turn if last else None,
            markers_before=last.markers_before + last.counted if last else self.first_number,
            epoch=last.closing_epoch if last else None,
            context_tokens=last.context_tokens if last else None,
        )
        self.spans.append(span)
        self.live.append(span.position)
        self.after_marker = False
        return span

    def user_chunk(self, offset: int, record: Record) -> None:
        flags = as_dict(record.update.get("_meta"))
        content = as_dict(record.update.get("content"))
        notes = as_dict(content.get("_meta"))
        if flags.get("hostTurn") is True:
            self.in_run = False
            return
        index = as_index(flags.get("promptIndex"))
        text = as_str(notes.get("displayText")) or as_str(content.get("text"))
        if not self.in_run or index != self.run_index:
            self._begin_run(offset, record, index, is_command="bash_command" in notes)
        span = self.current(offset)
        if not self.run_is_prompt:
            if span.start == offset:
                span.preview = preview_of(text)
            return
        if text and not self.in_text_run:
            self.resume_count += 1
        self.in_text_run = content.get("type") != "image" and (self.in_text_run or bool(text))
        if not span.preview:
            span.preview = preview_of(text)
            span.typed = flags.get("hideFromScrollback") is not True and not is_all_injected(text)

    def _begin_run(self, offset: int, record: Record, index: int | None, is_command: bool) -> None:
        if self.provisional and index is not None and not self.indexed:
            self.first_number = index
            for earlier in self.spans:
                earlier.turn = index - 1 if index else None
                earlier.markers_before, earlier.counted = index, False
        self.indexed |= index is not None
        counted = index is not None or not self.indexed
        self.in_run, self.run_index, self.in_text_run = True, index, False
        self.run_is_prompt = counted and (index is not None or not is_command)
        if self.run_is_prompt or is_command:
            span = self.begin(offset, "prompt" if self.run_is_prompt else "command")
            span.counted, span.stored_index, span.time_ms = counted, index, record.time_ms

    def marker(self, offset: int, record: Record) -> None:
        target = as_index(record.update.get("target_prompt_index"))
        self.after_marker = True
        if target is None:
            return
        self.resume_count = min(self.resume_count, target)
        cut = None
        for place in range(len(self.live) - 1, -1, -1):
            span = self.spans[self.live[place]]
            if span.markers_before < target:
                break
            if span.counted or target < self.first_number:
                cut = place
        self.first_number = min(self.first_number, target)
        if cut is not None:
            branch = AbandonedSpans(len(self.branches), self.live[cut:], offset, record.time_ms)
            self.branches.append(branch)
            del self.live[cut:]
            for position in branch.spans:
                self.spans[position].branch = branch.number

    def turn_completed(self, offset: int, record: Record) -> None:
        span = self.current(offset)
        span.stop_reason = span.stop_reason or as_str(record.update.get("stop_reason")) or "unknown"
        if usage := as_dict(record.update.get("usage")):
            span.usage.append(
                TurnUsage(
                    key=as_str(record.update.get("prompt_id")) or span.key,
                    time_ms=record.time_ms,
                    input_tokens=as_int(usage.get("inputTokens")) or 0,
                    output_tokens=as_int(usage.get("outputTokens")) or 0,
                    cached_tokens=as_int(usage.get("cachedReadTokens")) or 0,
                    cost_ticks=as_int(usage.get("costUsdTicks")),
                    is_partial=True in (usage.get("costIsPartial"), usage.get("usageIsIncomplete")),
                )
            )

    def compaction(self, offset: int, record: Record) -> None:
        resume_text = as_str(as_dict(record.update.get("auto_continue")).get("prompt_text"))
        file = as_str(record.update.get("checkpoint_file"))
        self.current(offset).compactions.append(
            LoggedCompaction(offset, file, record.time_ms, resume_text)
        )

    def compaction_completed(self, offset: int, record: Record) -> None:
        span = self.current(offset)
        span.context_tokens = as_int(record.update.get("tokens_after")) or span.context_tokens
        for checkpoint in span.compactions[-1:]:
            checkpoint.tokens_before = as_int(record.update.get("tokens_before"))
            checkpoint.tokens_after = as_int(record.update.get("tokens_after"))

    def subagent_spawned(self, offset: int, record: Record) -> None:
        child = record.update.get("child_session_id") or record.update.get("subagent_id")
        self.current(offset).subagents.append(as_str(child))


def last_compaction(lineage: list[Span]) -> tuple[Span, LoggedCompaction] | None:
    """The compaction whose summary the model has at the end of this history."""
    return next(
        ((span, span.compactions[-1]) for span in reversed(lineage) if span.compactions), None
    )
