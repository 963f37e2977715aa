"""Makes the entries of one span from its records, taking each thing once."""

from collections.abc import Mapping
from dataclasses import replace

from grokview.store.disk.values import as_dict, as_str
from grokview.store.model.entries import Compaction, EntryKind
from grokview.store.sources.codex import messages, tools
from grokview.store.sources.codex.calls import Asked, Calls
from grokview.store.sources.codex.events import event_entry
from grokview.store.sources.codex.records import MODEL_OUTPUT, RAN, Item, read_item, text_of
from grokview.store.sources.codex.results import read_result
from grokview.store.sources.codex.subagents import (
    NEWS,
    REPORTING_TOOLS,
    News,
    SubagentRows,
    news_in,
)
from grokview.store.sources.foreign.entries import ForeignCall, ForeignEntry, add_pictures
from grokview.store.sources.foreign.reader import Record
from grokview.store.sources.foreign.spans import Span


class CodexBuilder:
    def __init__(
        self, span: Span, cwds: Mapping[Span, str], late_news: Mapping[Span, list[News]]
    ) -> None:
        self._span = span
        self._cwds = cwds
        self._late_news = late_news
        self._rows: list[ForeignEntry | Asked] = []
        self._calls = Calls()
        self._subagents = SubagentRows()
        self._prompt: ForeignEntry | None = None
        self._message: Item | None = None  # of the user's role, while its event may yet follow
        self._lone_reply: tuple[Item, ForeignEntry] | None = None  # whose twin has not come
        self._users_commands: list[str] = []  # of which the model has not been told
        self._response = ""
        self._awaits_event = False  # the prompt is so far known only from the model's item

    def entries(self, is_running: bool) -> list[ForeignEntry]:
        for news in self._late_news.get(self._span, ()):
            self._subagents.update(news)
        self._subagents.settle(is_running)
        compactions = {each.position: each for each in self._span.compactions}
        found = []
        for row in self._rows:
            if isinstance(row, Asked):
                found += row.entries()
                continue
            if row.kind == "compaction":
                row.compaction = compactions.get(row.position, Compaction(row.position))
            found.append(row)
        return [*found, *self._injected(self._message)]

    def take(self, record: Record) -> None:
        item = read_item(*record)
        kind = item.kind
        if kind in ("other", "token_count", "usage", "settings"):
            return
        if kind in MODEL_OUTPUT:
            self._response = self._response or str(item.position)
            self._awaits_event = False
        elif kind in ("result", "prompt", "task_end", "compaction"):
            self._response = ""
        if kind == "prompt":
            self._take_prompt(item)
            return
        self._rows += self._injected(self._message)
        self._message = None
        if kind in MODEL_OUTPUT:
            self._take_output(item)
        elif kind in RAN:
            self._take_ran(item)
        elif kind == "result":
            self._take_result(item)
        elif kind in NEWS:
            self._take_incoming(item)
        elif kind == "instructions":
            self._rows += self._injected(item)
        else:
            self._take_event(item)

    def _entry(self, kind: EntryKind, text: str, item: Item, label: str = "") -> ForeignEntry:
        entry = ForeignEntry(kind, text, label=label, time_ms=item.time_ms, position=item.position)
        if item.kind in MODEL_OUTPUT:
            entry.response = self._response
        return entry

    def _add(self, kind: EntryKind, text: str, item: Item, label: str = "") -> ForeignEntry:
        entry = self._entry(kind, text, item, label)
        self._rows.append(entry)
        return entry

    def _add_said(self, text: str, item: Item, reason: str) -> ForeignEntry:
        """Add the span's prompt, if it begins at this record; else words within its turn."""
        entry = self._add("user", messages.typed_part(text), item)
        if entry.text != text:
            context = self._add("user", text.removesuffix(entry.text), item)
            context.synthetic_reason = "system_reminder"
        entry.synthetic_reason = reason
        if self._is_prompt(item):
            entry.starts_turn = True
            entry.synthetic_reason = self._span.reason
            self._prompt = entry
        return entry

    def _is_prompt(self, item: Item) -> bool:
        return self._span.is_prompt and item.position == self._span.position

    def _take_prompt(self, event: Item) -> None:
        text = messages.event_text(event.body)
        if self._prompt and self._awaits_event and self._message is None:
            self._awaits_event = False
            self._prompt.text = messages.typed_part(text) or self._prompt.text
            return
        message = self._message
        self._message = None
        if message is None or not messages.is_twin(message, event):
            self._rows += self._injected(message)
            message = event
        text = text or messages.words_of(message.body)
        pictures = messages.pictures_in(message.body.get("content"))
        viewing = self._calls.last_named("view_image")
        if viewing and not text:  # an old release shows the model an image so
            viewing.pictures = [*viewing.pictures, *pictures]
        else:
            reason = "system_reminder" if messages.is_viewed_image(event.body) else "interjection"
            add_pictures(self._add_said(text, message, reason), pictures)

    def _take_incoming(self, item: Item) -> None:
        """Take a message of the user's role, mail, or news of a subagent."""
        is_in_its_row = self._take_news(item)
        if item.kind == "mail" and not is_in_its_row:
            mail = messages.read_mail(item.body)
            reason = "subagent_completed" if mail.is_report else "agent_message"
            self._add_said(mail.text, item, reason)
        elif item.kind == "user_message" and not is_in_its_row:
            self._take_user_message(item)

    def _take_user_message(self, item: Item) -> None:
        words = messages.words_of(item.body)
        if self._is_prompt(item):
            prompt = self._add_said(words, item, "")
            add_pictures(prompt, messages.pictures_in(item.body.get("content")))
            self._awaits_event = True
        elif ran := messages.shell_command_in(item.body):
            self._take_told_command(item, ran)
        else:
            self._message = item

    def _injected(self, message: Item | None) -> list[ForeignEntry]:
        """Return an entry for each part of a message that has no event of its own."""
        if message is None:
            return []
        words = messages.words_of(message.body)
        if self._prompt and messages.typed_part(words) == self._prompt.text:
            return []  # its event came first
        if messages.is_labelled_typed(message.body):
            entry = self._entry("user", words, message)
            entry.synthetic_reason = "interjection"
            return [entry]
        entries = []
        for text in messages.texts_of(message.body):
            entry = self._entry("user", text, message)
            entry.synthetic_reason = messages.reason_for(text)
            if entry.synthetic_reason == "project_instructions":
                entry.rules = {"AGENTS.md": messages.rules_in(text)}
            entries.append(entry)
        return entries

    def _take_told_command(self, item: Item, ran: messages.ShellCommand) -> None:
        if ran.command in self._users_commands:
            self._users_commands.remove(ran.command)
            return
        call = ForeignCall(f"user-{item.position}", "exec_command", by_user=True)
        tools.describe(call, call.name, {"command": ran.command}, "")
        tools.answer(call, read_result(ran.result.removesuffix("\n") + "\n"))
        self._add_said(ran.command, item, "direct_bash")
        self._add("tool", "", item).tool = call

    def _take_output(self, item: Item) -> None:
        body = item.body
        if item.kind == "call":
            self._rows.append(self._calls.ask(item, self._entry("tool", "", item), self._cwd))
        elif item.kind == "server_call":
            self._add("tool", "", item).tool = tools.ran_call(item, self._cwd)
        elif item.kind != "reasoning":
            self._take_reply(item)
        elif thought := text_of(body.get("summary"), "\n\n") or text_of(body.get("content")):
            self._add("reasoning", thought, item)

    def _take_reply(self, item: Item) -> None:
        """A reply's item and its event come in either order, and either may be missing."""
        text = messages.reply_text(item)
        if self._lone_reply:
            twin, entry = self._lone_reply
            is_same = entry is self._rows[-1] or entry.text == text
            if item.call_id and twin.call_id:
                is_same = item.call_id == twin.call_id
            if is_same and twin.kind != item.kind:
                self._lone_reply = None
                return
        if text.strip():
            self._lone_reply = (item, self._add("assistant", text, item, "codex"))

    @property
    def _cwd(self) -> str:
        return self._cwds.get(self._span, "")

    def _take_ran(self, item: Item) -> None:
        call = tools.ran_call(item, self._cwd)
        entry = replace(self._entry("tool", "", item), tool=call)
        if call.by_user:
            self._users_commands.append(call.command)
            self._add_said(call.command, item, "direct_bash")
        if call.by_user or not self._calls.attach(entry, call):
            self._rows.append(entry)

    def _take_result(self, item: Item) -> None:
        if stand_in := self._calls.answer(item, self._entry("tool", "", item)):
            self._rows.append(stand_in)
        elif self._calls.by_id[item.call_id].call.name in REPORTING_TOOLS:
            self._take_news(item)

    def _take_news(self, item: Item) -> bool:
        """Return whether it is about a subagent that has a row in this span."""
        all_news = news_in(item)
        asked = self._calls.by_id.get(item.call_id)
        for news in all_news:
            task = as_str(as_dict(asked.call.arguments).get("message")) if asked else ""
            if row := self._subagents.begin(item, news, task):
                (asked.followers if asked else self._rows).append(row)
            self._subagents.update(news)
        return any(map(self._subagents.has, all_news))

    def _take_event(self, item: Item) -> None:
        entry = event_entry(item, self._span)
        if entry is None:
            return
        if entry.kind == "compaction":
            self._drop_summary_reply(entry.text)
        last = self._rows[-1] if self._rows else None
        if entry.label == "error" and isinstance(last, ForeignEntry) and last.text == entry.text:
            return  # both an event and the turn's end tell of it
        self._rows.append(replace(entry, time_ms=item.time_ms, position=item.position))

    def _drop_summary_reply(self, summary: str) -> None:
        """Some releases write the summary as a reply too, with no mark on it."""
        if self._lone_reply:
            reply, entry = self._lone_reply
            if reply.kind == "reply" and summary.endswith(entry.text):
                self._rows.remove(entry)
        self._lone_reply = None
