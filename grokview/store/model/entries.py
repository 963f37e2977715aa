"""What a conversation is made of, once its files have been read and joined."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from grokview.store.disk.values import as_dict, as_json_text, as_str, encodable, leaves
from grokview.store.model.diffing import Hunk, hunks
from grokview.store.model.output_file import OutputFile

EntryKind = Literal[
    "system",
    "user",
    "assistant",
    "reasoning",
    "tool",
    "todo",
    "compaction",
    "subagent",
    "interruption",
    "event",
    "branch",
    "warning",
    "notice",  # a screen's own remark, which no source gives
]
ToolKind = Literal[
    "",
    "read",
    "edit",
    "delete",
    "move",
    "search",
    "execute",
    "think",
    "fetch",
    "switch_mode",
    "other",
]
ToolStatus = Literal["", "pending", "in_progress", "completed", "failed"]
FINISHED: tuple[ToolStatus, ...] = ("completed", "failed")

_LONGEST_SUBJECT = 60  # a longer one may be cut off in a row, so it is repeated below


class Image(NamedTuple):
    media_type: str
    size: int  # in bytes; 0 if it is only linked

    @classmethod
    def of_base64(cls, media_type: str, data: str) -> "Image":
        size = len(data.rstrip("=")) * 3 // 4  # four characters hold three bytes
        return cls(media_type or "image", size)

    def __str__(self) -> str:
        return f"{self.media_type}, {byte_size(self.size)}" if self.size else self.media_type


def byte_size(count: int) -> str:
    if count < 1000:
        return f"{count} B"
    if count < 1_000_000:
        return f"{count / 1000:.1f} KB"
    return f"{count / 1_000_000:.1f} MB"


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
    has_all_lines: bool = False  # its tool logs whole texts, though the log does not say so
    is_hunk: bool = False  # both texts are whole lines, and include those around the change

    def marked_lines(self) -> list[str]:
        """Return the lines that went and that came, as a patch marks them."""
        old = self.old.splitlines()
        new = self.new.splitlines()
        changes = hunks(old, new) if self.is_hunk else [Hunk(0, len(old), 0, len(new))]
        lines = []
        shown_to = 0
        for change in changes:
            lines += [f" {line}" for line in old[shown_to : change.old_start]]
            lines += [f"-{line}" for line in old[change.old_start : change.old_end]]
            lines += [f"+{line}" for line in new[change.new_start : change.new_end]]
            shown_to = change.old_end
        return lines + [f" {line}" for line in old[shown_to:]]


@dataclass(slots=True)
class ToolCall:
    id: str
    name: str = ""
    title: str = ""
    kind: ToolKind = ""
    status: ToolStatus = ""
    arguments: object = None
    output: str = ""  # as the log has it, which may be cut. `output_parts` gives all of it
    exit_code: int | None = None
    diffs: list[Diff] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    on_server: bool = False  # the model's server ran it
    in_background: bool = False  # it started a command that went on without it
    was_stopped: bool = False  # that command has ended without an exit code
    by_user: bool = False  # a `!` command
    unanswered: bool = False  # its turn is over, and it never got a result
    awaits_permission: bool = False  # the agent is asking the user whether it may run
    was_refused: bool = False  # the user said no, so it never ran
    is_queued: bool = False  # the model has asked for it, and grok has not yet come to it
    has_unknown_outcome: bool = False  # it has ended, but nothing says whether it succeeded

    @property
    def is_told_by_diffs(self) -> bool:
        """Whether it is an edit that was applied, and whose output adds nothing."""
        return bool(self.diffs) and self.status == "completed"

    @property
    def command(self) -> str:
        return as_str(as_dict(self.arguments).get("command"))

    @property
    def heading(self) -> str:
        return self.title or self.name or "tool call"

    def output_file(self) -> OutputFile | None:
        """Look for a file that has more of the result than `output` does."""
        return None

    def output_parts(self) -> Iterator[str]:
        """Yield the whole result, in parts that are read as they are asked for."""
        file = self.output_file()
        parts = file.parts() if file else [self.output]
        return filter(None, parts)

    def arguments_text(self) -> str:
        """Return a line for each argument that the heading, the command and the edits leave out."""
        is_run = self.kind == "execute" and self.command
        if is_run or self.diffs or self.on_server:
            return ""
        lines = []
        for name, value in leaves(self.arguments):
            text = value if isinstance(value, str) else as_json_text(value)
            if text and text != self.command and not self._is_subject(text):
                lines.append(f"{name}: {text}" if name else text)
        return encodable("\n".join(lines))

    def _is_subject(self, text: str) -> bool:
        return len(text) <= _LONGEST_SUBJECT and "\n" not in text and f"`{text}`" in self.heading

    def text_parts(self) -> Iterator[str]:
        """Yield the heading, what was asked, the edits and the result, as plain text."""
        lines = [self.heading]
        if self.command not in self.heading:
            lines.append(self.command)
        if arguments := self.arguments_text():
            lines.append(arguments)
        has_several_files = any(diff.path != self.diffs[0].path for diff in self.diffs)
        for path, diffs in groupby(self.diffs, key=lambda diff: diff.path):
            if has_several_files:
                lines.append(f"{path}:")
            for diff in diffs:
                lines += diff.marked_lines()
        output = self.output_parts()
        if first_part := next(output, ""):
            lines.append(f"\n{first_part}" if arguments else first_part)
        yield "\n".join(lines)
        yield from output

    def full_text(self) -> str:
        return "".join(self.text_parts())


class Compaction(NamedTuple):
    position: int
    tokens_before: int | None = None
    tokens_after: int | None = None


class SubagentRun(NamedTuple):
    session_id: str
    status: str = "running"  # in the source's own words


class BranchSummary(NamedTuple):
    number: int
    prompt_count: int
    first_prompt: str


@dataclass(slots=True, eq=False)
class Entry:
    """One row of a timeline. A `user` entry was typed only if it has no `synthetic_reason`."""

    kind: EntryKind
    text: str = ""
    prompt_index: int | None = None
    synthetic_reason: str | None = None
    abandoned: bool = False
    label: str = ""
    time_ms: int = 0
    key: str = ""  # unique in its session, and the same on every reading
    position: int = -1  # where it begins in its source, if it has a place of its own there
    starts_turn: bool = False
    is_trouble: bool = False  # of an event: something failed or was blocked
    is_markdown: bool = False  # of an event's text
    images: list[Image] = field(default_factory=list)
    revision: int = 0  # rises whenever it changes
    # Each of these goes with the kind of its name.
    tool: ToolCall | None = None
    subagent: SubagentRun | None = None
    compaction: Compaction | None = None
    branch: BranchSummary | None = None

    def text_parts(self) -> Iterator[str]:
        """Yield `full_text` in parts, so that a long output is never in memory at once."""
        return self.tool.text_parts() if self.tool else iter([self.full_text()])

    def full_text(self) -> str:
        """Return all that the entry says, as plain text."""
        if self.tool is not None:
            return self.tool.full_text()
        images = [f"[{image}]" for image in self.images]
        return "\n".join([self.text, *images]).lstrip("\n")
