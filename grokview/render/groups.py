"""Entries that share one row: a run of reads and searches, or the items that open a context."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.labels import label_of, tool_mark, tool_title
from grokview.render.lines import Gutter, Line, Piece, indented, width_of
from grokview.render.palette import Palette
from grokview.render.pieces import fold_mark, heading
from grokview.render.safe import safe_line
from grokview.store.model.entries import Entry, ToolCall
from grokview.store.model.reasons import is_injected

Lookup = Literal["read", "search", "list"]

_FEWEST_MEMBERS = 2
_MOST_NAMES = 20  # more would not fit in any row


@dataclass(slots=True, eq=False)
class Group(Entry):
    """The row that stands for its members. Unfolded, it is followed by theirs."""

    members: list[Entry] = field(default_factory=list)
    is_opening: bool = False

    def full_text(self) -> str:
        return "\n\n".join(member.full_text() for member in self.members)


def _group(members: list[Entry], is_opening: bool = False) -> Group:
    first = members[0]
    return Group(
        "notice",
        prompt_index=first.prompt_index,
        abandoned=first.abandoned,
        key=f"group{first.key}",
        position=first.position,
        members=members,
        is_opening=is_opening,
    )


def _is_synthetic(entry: Entry) -> bool:
    """Return whether the entry is text that a program put into the conversation."""
    if entry.kind == "user":
        return is_injected(entry.synthetic_reason) and not entry.starts_turn
    return entry.kind == "system"


def with_openings_grouped(entries: Sequence[Entry], is_head: bool) -> list[Entry]:
    """Group the synthetic items that open a context: at the head, and after each compaction."""
    grouped: list[Entry] = []
    for is_item, neighbours in groupby(entries, key=_is_synthetic):
        members = list(neighbours)
        is_opening = is_head or (grouped and grouped[-1].kind == "compaction")
        if is_item and is_opening and len(members) >= _FEWEST_MEMBERS:
            grouped.append(_group(members, is_opening=True))
        else:
            grouped += members
    return grouped


def is_told_by(entry: Entry, following: Entry) -> bool:
    """Return whether the todo list that follows says it all: it only set that list, or began it."""
    if entry.kind == "todo":
        return following.kind == "todo" and following.text.startswith(f"{entry.text}\n")
    is_plain_update = entry.tool and entry.tool.kind == "think" and not stands_out(entry)
    return bool(is_plain_update) and following.kind == "todo"


def _lookup(call: ToolCall) -> Lookup | None:
    """Return how a call looks at things, or None if it may do more than that."""
    if call.kind == "read":
        return "read"
    if call.kind == "search":
        return "search"
    is_listing = call.kind == "other" and call.title.startswith("List `")  # it has no kind
    return "list" if is_listing else None


def with_runs_grouped(entries: Sequence[Entry]) -> list[Entry]:
    """Return the entries with a group for each run of lookups, and the thoughts between them."""
    grouped: list[Entry] = []
    run: list[Entry] = []
    thoughts: list[Entry] = []  # that belong to the run only if it goes on after them
    for entry in entries:
        if entry.tool and _lookup(entry.tool):
            run += thoughts
            run.append(entry)
            thoughts = []
        elif run and entry.kind == "reasoning":
            thoughts.append(entry)
        else:
            grouped += [*_as_rows(run), *thoughts, entry]
            run = []
            thoughts = []
    return [*grouped, *_as_rows(run), *thoughts]


def _as_rows(run: list[Entry]) -> list[Entry]:
    is_long_enough = len(_finished_calls(run)) >= _FEWEST_MEMBERS
    return [_group(run)] if is_long_enough else run


def stands_out(member: Entry) -> bool:
    """Return whether it keeps its row under a folded group: it has failed, or is not done."""
    return member.tool is not None and tool_mark(member.tool) != "✓"


def _finished_calls(members: list[Entry]) -> list[ToolCall]:
    return [member.tool for member in members if member.tool and not stands_out(member)]


def run_summary(members: list[Entry]) -> str:
    """Return what a run did, such as "Read 9 files, searched 2". A file read twice counts once."""
    calls = _finished_calls(members)
    lookups = Counter(map(_lookup, calls))
    files = {tuple(call.paths) or call.heading for call in calls if call.kind == "read"}
    clauses = []
    if files:
        clauses.append(f"read {phrases.count(len(files), 'file')}")
    if searches := lookups["search"]:
        clauses.append(f"searched {searches if clauses else phrases.count(searches, 'time')}")
    if listings := lookups["list"]:
        clauses.append(f"listed {listings if clauses else phrases.count(listings, 'folder')}")
    return ", ".join(clauses).capitalize()


def run_line(run: Group, is_open: bool, palette: Palette) -> Piece:
    left = [
        fold_mark(is_open, palette),
        Segment(Gutter("✓ "), palette.good),
        Segment(run_summary(run.members), palette.bold),
    ]
    if is_open:
        return heading(left)
    calls = _finished_calls(run.members)
    reads = [call for call in calls if call.kind == "read"]
    names = dict.fromkeys(map(_short_subject, (reads or calls)[:_MOST_NAMES]))
    left.append(Segment(f"  {', '.join(names)}", palette.muted))
    thoughts = sum(member.kind == "reasoning" for member in run.members)
    note = phrases.count(thoughts, "thought") if thoughts else ""
    return heading(left, [Segment(note, palette.muted + palette.italic)])


def _short_subject(call: ToolCall) -> str:
    _, _, subject = safe_line(tool_title(call)).partition(" ")
    return phrases.project_name(subject) if call.kind == "read" else subject


def opening_line(opening: Group, is_open: bool, palette: Palette) -> Piece:
    """Return the members' tags side by side. They lose their padding before they take two rows."""
    counts = Counter((safe_line(label_of(member)), reason_of(member)) for member in opening.members)

    def rows(padding: str, width: int) -> list[Line]:
        found: list[Line] = [[]]
        for (label, reason), count in counts.items():
            words = f"{label} ({count})" if count > 1 else label
            tag = Segment(f"{padding}{words}{padding}", palette.tag(reason))
            if not found[-1]:
                found[-1].append(tag)
            elif width_of([*found[-1], tag]) < width:
                found[-1] += [Segment(" "), tag]
            else:
                found.append([tag])
        return found

    def draw(width: int) -> list[Line]:
        mark = [fold_mark(is_open, palette)]
        room = width - width_of(mark)
        lines = min(rows(" ", room), rows("", room), key=len)
        return indented(lines, mark, [Segment(Gutter("  "))])

    return Piece("", draw)


def reason_of(synthetic: Entry) -> str:
    """Return the reason whose colour a synthetic item has. The system prompt has none itself."""
    return synthetic.synthetic_reason or "session_prefix"
