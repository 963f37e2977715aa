"""Numbers prompts and resolves branches. Everything else takes its numbers from here."""

from msgspec import Struct

from grokview.store.disk.values import as_dict, as_index, as_int, as_list, as_str
from grokview.store.sources.grok.log.records import (
    IMPORTED_FIELD,
    Record,
    RecordKind,
    can_split_message,
    subagent_id_of,
    work_id_of,
)
from grokview.store.sources.grok.log.spans import (
    AbandonedSpans,
    LoggedCompaction,
    Outcome,
    Span,
    SpanKind,
)
from grokview.store.sources.grok.usage_fields import turn_usage
from grokview.store.sources.grok.wrappers import is_all_injected, preview_of

_LONGEST_RUN_MS = 1000  # grok stamps all the chunks of a message at once
_LONGEST_NAME = 500


class _Work(Struct):
    """A subagent, a background task or a scheduled job, which may outlast its turn."""

    span: int  # the position of the span that began it
    name: str


class Outline(Struct):
    """The log's spans, and which of them survive. The `take_…` methods feed it, in log order.

    A *run* is a series of user chunks with the same prompt index: one message, in pieces.
    Lines of grok's own kinds may lie between them.
    The search index stores an outline by its field names, so they must not change.
    """

    spans: list[Span] = []
    live: list[int] = []  # the positions of the spans that no rewind has abandoned
    branches: list[AbandonedSpans] = []
    unfinished: dict[str, _Work] = {}  # by id
    # On resume grok counts runs of text rather than prompts, and the two can differ.
    resume_count: int = 0
    first_number: int = 0  # of the first prompt; above 0 only if provisional
    provisional: bool = False  # fed from the middle, so numbers come from the stored indexes
    indexed: bool = False  # a prompt with a stored index has been seen; old logs have none
    in_run: bool = False
    in_text_run: bool = False  # the run has had text since its last image
    run_is_prompt: bool = False
    run_index: int | None = None
    run_is_split: bool = False  # another line has followed its last chunk
    maybe_reopened: bool = False  # that line is one that grok also logs on opening a session
    after_marker: bool = True  # or at the top: there is no span for the next line to continue

    def surviving(self) -> list[Span]:
        """Return the lineage of the conversation as it now stands."""
        if len(self.live) == len(self.spans):
            return list(self.spans)
        return [self.spans[position] for position in self.live]

    def last_surviving(self) -> Span | None:
        return self.spans[self.live[-1]] if self.live else None

    def prompts(self) -> list[Span]:
        return [span for span in self.surviving() if span.kind == "prompt"]

    def prompt_count(self) -> int:
        """Return how many prompts survive, which is also the number of the next one."""
        last = self.last_surviving()
        if last is None or last.turn is None:
            return self.first_number
        return last.turn + 1

    def lineage(self, position: int | None) -> list[Span]:
        """Return the history that ends with the span at `position`, on whichever branch it is."""
        found = []
        while position is not None:
            span = self.spans[position]
            found.append(span)
            position = span.parent
        found.reverse()
        return found

    def current(self, offset: int) -> Span:
        """Return the span that a line at `offset` continues, or begin a gap if there is none."""
        return self.begin(offset, "gap") if self.after_marker else self.spans[-1]

    def begin(self, offset: int, kind: SpanKind) -> Span:
        """Add an empty span that continues the last surviving one, and return it."""
        span = Span(
            position=len(self.spans),
            kind=kind,
            start=offset,
            end=offset,
            parent=None,
            turn=None,
            markers_before=self.first_number,
        )
        last = self.last_surviving()
        if last is not None:
            span.parent = last.position
            span.turn = last.turn
            span.markers_before = last.markers_before + 1 if last.counted else last.markers_before
            span.epoch = last.closing_epoch
            span.model = last.model
            span.context_tokens = last.context_tokens
        if kind == "prompt":
            span.turn = self.prompt_count()
        self.spans.append(span)
        self.live.append(span.position)
        self.after_marker = False
        return span

    def take_user_chunk(self, offset: int, record: Record) -> None:
        flags = as_dict(record.update.get("_meta"))
        content = as_dict(record.update.get("content"))
        notes = as_dict(content.get("_meta"))
        if flags.get("hostTurn") is True:  # a slash command, which begins no span
            self.in_run = False
            return
        index = as_index(flags.get("promptIndex"))
        text = as_str(notes.get("displayText")) or as_str(content.get("text"))
        if not self._continues_run(record, index):
            self._begin_run(offset, record, index, is_command="bash_command" in notes)
        elif self.run_is_split and self.run_is_prompt:
            self.current(offset).is_split = True
        self.run_is_split = False
        self.maybe_reopened = False
        span = self.current(offset)
        if not self.run_is_prompt:
            if span.start == offset:
                span.preview = preview_of(text)
            return
        self._count_for_resume(text, is_image=content.get("type") == "image")
        if not span.preview:
            span.preview = preview_of(text)
            span.typed = flags.get("hideFromScrollback") is not True and not is_all_injected(text)

    def take_line_in_run(self, kind: RecordKind) -> None:
        """Note a line that follows a user chunk, and is none itself."""
        self.in_run = can_split_message(kind, is_indexed=self.run_index is not None)
        self.in_text_run = False
        self.run_is_split = True
        if kind == "background_tasks":
            self.maybe_reopened = True

    def _continues_run(self, record: Record, index: int | None) -> bool:
        if not self.in_run or index != self.run_index:
            return False
        # A grok that was killed before it answered may give the next prompt the same index.
        return not self.maybe_reopened or record.time_ms - self.spans[-1].time_ms < _LONGEST_RUN_MS

    def _begin_run(self, offset: int, record: Record, index: int | None, is_command: bool) -> None:
        """Begin a run, and a span too if it is a prompt or a `!` command."""
        if index is None:
            # Once prompts have indexes, a message without one is said within a turn.
            counted = not self.indexed
            is_prompt = counted and not is_command
        else:
            if self.provisional and not self.indexed:
                self._number_from(index)
            self.indexed = True
            counted = True
            is_prompt = True
        self.in_run = True
        self.in_text_run = False
        self.run_index = index
        self.run_is_prompt = is_prompt
        if is_prompt or is_command:
            span = self.begin(offset, "prompt" if is_prompt else "command")
            span.counted = counted
            span.stored_index = index
            span.time_ms = record.time_ms
            model = as_str(as_dict(record.update.get("_meta")).get("modelId"))
            if is_prompt and model:
                span.is_new_model = span.model not in (model, "")
                span.model = model

    def _number_from(self, index: int) -> None:
        """Go by the first stored index in a tail: all before it belongs to the previous turn."""
        self.first_number = index
        for earlier in self.spans:
            earlier.turn = index - 1 if index > 0 else None
            earlier.markers_before = index
            earlier.counted = False

    def _count_for_resume(self, text: str, is_image: bool) -> None:
        """Count a prompt's chunk as grok does, for which text after an image is a new prompt."""
        if text and not self.in_text_run:
            self.resume_count += 1
        if is_image:
            self.in_text_run = False
        elif text:
            self.in_text_run = True

    def take_marker(self, offset: int, record: Record) -> None:
        """Abandon the spans from the marker's target on, as a new branch."""
        target = as_index(record.update.get("target_prompt_index"))
        self.after_marker = True
        if target is None:
            return
        cut = self._cut_for(target)
        self.resume_count = min(self.resume_count, target)
        self.first_number = min(self.first_number, target)
        if cut is None:
            return
        branch = AbandonedSpans(
            number=len(self.branches), spans=self.live[cut:], offset=offset, time_ms=record.time_ms
        )
        self.branches.append(branch)
        del self.live[cut:]
        for position in branch.spans:
            self.spans[position].branch = branch.number

    def _cut_for(self, target: int) -> int | None:
        """Return the place in `live` of the first span that a marker abandons, or None."""
        is_before_tail = target < self.first_number
        cut = None
        for place in reversed(range(len(self.live))):
            span = self.spans[self.live[place]]
            if span.markers_before < target:
                break
            if span.counted or is_before_tail:
                cut = place
        return cut

    def take_turn_completed(self, offset: int, record: Record) -> None:
        span = self.current(offset)
        if IMPORTED_FIELD in record.meta:
            span.is_imported = True
            span.edits += len(as_list(record.meta[IMPORTED_FIELD]))
        if not span.stop_reason:
            span.stop_reason = as_str(record.update.get("stop_reason")) or "unknown"
            span.prompt_id = as_str(record.update.get("prompt_id"))
        elif record.meta.get("cancellationCategory") == "HookDenied":
            return  # the end of a blocked prompt, which repeats the usage of the turn before it
        usage = as_dict(record.update.get("usage"))
        if usage and span.kind != "command":  # a cancelled `!` command repeats it too
            key = f"{as_str(record.update.get('prompt_id')) or span.key}@{record.time_ms}"
            span.usage += (turn_usage(usage, key, record.time_ms, span.model),)

    def take_compaction(self, offset: int, record: Record) -> None:
        compaction = LoggedCompaction(
            offset=offset,
            file=as_str(record.update.get("checkpoint_file")),
            time_ms=record.time_ms,
            auto_continue=as_str(as_dict(record.update.get("auto_continue")).get("prompt_text")),
        )
        self.current(offset).compactions += (compaction,)

    def take_compaction_completed(self, offset: int, record: Record) -> None:
        span = self.current(offset)
        tokens_after = as_int(record.update.get("tokens_after"))
        if tokens_after:
            span.context_tokens = tokens_after
        if span.compactions:
            compaction = span.compactions[-1]
            compaction.tokens_before = as_int(record.update.get("tokens_before"))
            compaction.tokens_after = tokens_after

    def take_subagent_spawned(self, offset: int, record: Record) -> None:
        self.current(offset).subagents += (subagent_id_of(record.update),)
        self.take_work_begun(offset, record)

    def take_work_begun(self, offset: int, record: Record) -> None:
        name = as_str(record.update.get("description") or record.update.get("prompt"))
        work = _Work(self.current(offset).position, name[:_LONGEST_NAME])
        self.unfinished[work_id_of(record.update)] = work

    def take_work_ended(self, offset: int, record: Record) -> None:
        work_id = work_id_of(record.update)
        work = self.unfinished.pop(work_id, None)
        if work is None:
            return
        task = as_dict(record.update.get("task_snapshot"))
        status = as_str(record.update.get("status"))
        outcome = Outcome(status, as_int(task.get("exit_code")), record.time_ms)
        began_in = self.spans[work.span]
        began_in.outcomes = {**began_in.outcomes, work_id: outcome}
        ended_in = self.current(offset)
        ended_in.ended_names = {**ended_in.ended_names, work_id: work.name}
