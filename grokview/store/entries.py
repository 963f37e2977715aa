"""What a conversation is made of, once its files have been read and joined."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_json_text, as_str


class Image(NamedTuple):
    media_type: str
    size: int  # in bytes; 0 if it is only linked

    @classmethod
    def of_base64(cls, media_type: str, data: str) -> "Image":
        return cls(media_type or "image", len(data.rstrip("=")) * 3 // 4)

    def __str__(self) -> str:
        return f"{self.media_type}, {byte_size(self.size)}" if self.size else self.media_type


def byte_size(count: int) -> str:
    if count < 1000:
        return f"{count} B"
    return f"{count / 1e3:.1f} KB" if count < 1e6 else f"{count / 1e6:.1f} MB"


class Placement(NamedTuple):
    """Where an edit's new text begins in the file that it left."""

    line: int
    prefix: str  # what precedes it on that line
    context_before: str
    context_after: str


class Diff(NamedTuple):
    path: str
    old: str
    new: str
    placements: tuple[Placement, ...] = ()
    whole_file: bool = False  # as opposed to a fragment of one
    creates: bool = False
    deletes: bool = False
    moved_from: str = ""


@dataclass(slots=True)
class ToolCall:
    id: str
    name: str = ""
    title: str = ""
    kind: str = ""
    status: str = ""
    arguments: object = None
    output: str = ""  # as the user saw it
    result: str | None = None  # as the model got it
    result_is_exact: bool = False
    result_images: list[Json] = field(default_factory=list)
    exit_code: int | None = None
    diffs: list[Diff] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    server_item: Json | None = None  # set for a tool that the model's server ran
    by_user: bool = False  # a `!` command
    unanswered: bool = False  # its turn is over, and it never got a result
    finished_at: int = 0  # the offset of the line that gave its result
    finished_ms: int = 0

    @property
    def command(self) -> str:
        return as_str(as_dict(self.arguments).get("command"))

    @property
    def heading(self) -> str:
        return self.title or self.name or "tool call"

    def arguments_text(self) -> str:
        if isinstance(self.arguments, str):
            return self.arguments
        return as_json_text({} if self.arguments is None else self.arguments)


@dataclass(slots=True, eq=False)
class Entry:
    """One row of a timeline.

    `kind` is `system`, `user`, `assistant`, `reasoning`, `tool`, `todo`, `compaction`,
    `subagent`, `interruption`, `event`, `branch` or `warning`. A `user` entry was typed by the
    user only if it has no `synthetic_reason`.
    """

    kind: str
    text: str = ""
    prompt_index: int | None = None
    synthetic_reason: str | None = None
    abandoned: bool = False
    label: str = ""
    time_ms: int = 0
    key: str = ""  # unique in its session, and the same on every reading
    offset: int = -1  # of its first line in the log, if it is there
    starts_turn: bool = False
    images: list[Image] = field(default_factory=list)
    tool: ToolCall | None = None
    subagent_id: str = ""
    source: Json = field(default_factory=dict)  # what only its kind's readers need
    response: int | None = None  # shared by all that one model response produced
    revision: int = 0

    def full_text(self) -> str:
        """All that the entry says, as plain text."""
        if self.tool is None:
            return "\n".join([self.text, *(f"[{image}]" for image in self.images)]).lstrip("\n")
        parts = [self.tool.heading]
        if self.tool.command not in self.tool.heading:
            parts.append(self.tool.command)
        for diff in self.tool.diffs:
            parts += [f"-{line}" for line in diff.old.splitlines()]
            parts += [f"+{line}" for line in diff.new.splitlines()]
        return "\n".join([*parts, self.tool.output] if self.tool.output else parts)
