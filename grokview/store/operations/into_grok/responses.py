"""One response of the other model, written to the log and gathered as a step of the history."""

from grokview.store.disk.values import Json, as_json_text
from grokview.store.operations.into_grok.call_updates import Output, call_updates
from grokview.store.operations.into_grok.calls import MappedCall, as_declared
from grokview.store.operations.into_grok.draft import Draft
from grokview.store.operations.into_grok.history import History
from grokview.store.sources.foreign.entries import ForeignCall, ForeignEntry
from grokview.store.sources.foreign.picture import Picture
from grokview.store.sources.grok.chat.items import Item, result_item
from grokview.store.sources.grok.log.records import RecordKind


class Response:
    def __init__(self, draft: Draft, history: History, meta: Json, cwd: str) -> None:
        """`meta` goes with each of its records."""
        self._draft = draft
        self._history = history
        self._meta = meta | {"streamStartMs": draft.time_ms}
        self._cwd = cwd
        self._recorded_id = ""
        self._last_chunk: RecordKind | None = None
        self._text = ""
        self._calls: list[Json] = []
        self._results: list[Item] = []
        self.positions: set[int] = set()

    def is_continued_by(self, entry: ForeignEntry) -> bool:
        """Text precedes a response's calls. Only an id shows that calls were made together."""
        is_a_call = entry.kind in ("tool", "todo")
        is_parallel = is_a_call and entry.response != "" and entry.response == self._recorded_id
        return not self._calls or is_parallel

    def note(self, entry: ForeignEntry) -> None:
        self._recorded_id = entry.response
        self.positions.add(entry.position)

    def think(self, text: str) -> None:
        """Only the log gets it: another model's reasoning would fail the request."""
        self._chunk("agent_thought_chunk", text)

    def say(self, text: str) -> None:
        self._chunk("agent_message_chunk", text)
        self._text = f"{self._text}\n\n{text}" if self._text else text

    def _chunk(self, kind: RecordKind, text: str) -> None:
        if kind == self._last_chunk:  # grok joins neighbours with nothing between
            text = f"\n\n{text}"
        self._last_chunk = kind
        update = {"sessionUpdate": kind, "content": {"type": "text", "text": text}}
        self._draft.log(update, self._meta)

    def call(self, mapped: MappedCall, call: ForeignCall, pictures: list[Picture]) -> None:
        mapped.id = self._draft.call_id(call.id)
        is_command = mapped.name == "run_terminal_command"
        output = self._draft.output_of(call, mapped.id) if is_command else Output("")
        for update in call_updates(mapped, call, pictures, output, self._cwd):
            self._draft.log(update, self._meta)
        name, arguments = as_declared(mapped.name, self._history.capped_arguments(mapped.arguments))
        self._calls.append({"id": mapped.id, "name": name, "arguments": as_json_text(arguments)})
        result = self._history.capped(mapped.result)
        self._results.append(result_item(mapped.id, result, list(map(image_part, pictures))))

    def items(self) -> list[Item]:
        """Return its item, and the results straight after; nothing if it only thought."""
        data: Json = {"type": "assistant", "content": self._history.capped(self._text)}
        if self._calls:
            data["tool_calls"] = self._calls
        return [Item(data), *self._results] if self._text or self._calls else []


def image_part(picture: Picture) -> Json:
    return {"type": "image", "url": f"data:{picture.media_type};base64,{picture.data}"}
