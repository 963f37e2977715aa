"""Entries and calls with what only grok's own readers need of them."""

from dataclasses import dataclass, field
from pathlib import Path

from grokview.store.disk.values import Json
from grokview.store.model.entries import Entry, ToolCall
from grokview.store.model.output_file import OutputFile
from grokview.store.sources.grok.saved_output import CallPlace, SavedOutput, find_output


@dataclass(slots=True)
class GrokCall(ToolCall):
    result: str | None = None  # as the model got it
    result_is_exact: bool = False
    result_images: list[Json] = field(default_factory=list)
    server_item: Json = field(default_factory=dict)  # the server's own item, if it ran the tool
    finished_at: int = 0  # the offset of the line that gave its result
    finished_ms: int = 0
    log: Path | None = None  # that it was read from
    saved: SavedOutput | None = None  # set if the log may not have all of its output

    def output_file(self) -> OutputFile | None:
        if self.log is None or self.saved is None:
            return None
        return find_output(self.saved, CallPlace(self.log, self.id, self.finished_at), self.output)


@dataclass(slots=True, eq=False)
class GrokEntry(Entry):
    """An entry whose position is the offset of its first line in the log."""

    tool: GrokCall | None = None
    response: int | None = None  # shared by all that one model response produced
    blocks: tuple[Json, ...] = ()  # of a prompt, as they were logged
    objections: tuple[str, ...] = ()  # of a hook that would not let the turn end
    variant: str = ""  # the type of a call's arguments, which most tools' results have too
    task_id: str = ""  # of the background task that a call began
    is_from_host: bool = False  # of a slash command, which never reaches the model
    is_declared: bool = False  # the log has the call's first line, and not only updates of it
    is_timed: bool = False  # the turn's end gives its duration, as newer groks do
    is_retry: bool = False  # of an event: a request failed, and grok sent it again
    is_aside: bool = False  # grok added it to the chat item of the prompt before it
