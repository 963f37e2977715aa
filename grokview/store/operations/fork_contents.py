"""What a fork's files hold, but for its log."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk import writing
from grokview.store.disk.lines import foreign_form, whole_line
from grokview.store.disk.states import read_content
from grokview.store.disk.values import Json, encode_document, read_object
from grokview.store.model.clock import rfc3339
from grokview.store.model.evidence import Moment
from grokview.store.model.session import Session
from grokview.store.operations.fork_selection import Selection
from grokview.store.sources.grok.chat.items import encode_items
from grokview.store.sources.grok.chat.reading import damage_in
from grokview.store.sources.grok.files.inherited import INHERITED
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.layout import CHAT, FORK_STATUS, POINTS, SUMMARY
from grokview.store.sources.grok.points import Point, Points
from grokview.store.sources.grok.reverts import REVERTS, reverts_until
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.state.mode_reminder import without_mode_reminder
from grokview.store.sources.grok.summary import without_recaps
from grokview.store.sources.grok.taken_back import TAKEN_BACK
from grokview.store.sources.grok.writer.publishing import minimal_summary

_NOT_INHERITED = ("hidden", "request_id", "agent_id", "attempt_id")
_OF_THE_DIRECTORY = ("prompt_display_cwd", "source_workspace_dir", "git_root_dir", "head_branch")
_ALWAYS_NEW = ("info", "created_at", "updated_at", "last_active_at")


class Chat(NamedTuple):
    """A fork's chat history, and the warnings about it."""

    content: bytes
    warnings: list[str]


def chat_as_it_is(directory: Path) -> Chat | None:
    """Return the chat history for a whole fork, or None if it has to be recovered."""
    chat = read_content(directory / CHAT) or b""
    if not chat or chat.isspace() or foreign_form(chat):
        return None
    return Chat(whole_line(chat), damage_in(chat))


def fork_chat(home: Path, stored: SessionFiles, part: Selection, grok_will_remind: bool) -> Chat:
    if part.is_whole and (whole := chat_as_it_is(stored.directory)):
        return whole
    # These are slow to import, and a whole fork seldom needs them.
    from grokview.store.sources.grok.chat.pruning import load_pruning
    from grokview.store.sources.grok.history.recovery import history_at

    rules, problems = load_pruning(home)
    history = history_at(stored, part.lineage, part.following, rules)
    _, damage = stored.chat
    warnings = [*problems, *damage, *stored.current.warnings(stored.session), *history.losses]
    items = history.items
    if part.following:
        items = without_mode_reminder(items, grok_will_remind)
    return Chat(encode_items(items), warnings)


def with_new_cwd(chat: bytes, old_cwd: str, new_cwd: str, plan: Path) -> bytes:
    """Replace a directory wherever it is named, but not in a longer name that begins with it.

    The path of the `plan` stays too. It begins with the directory if that is the user's home.
    """
    old = _as_in_json(old_cwd)
    new = _as_in_json(new_cwd)
    if len(old) < 2:
        return chat  # "/" is in every path
    named = re.compile(re.escape(old) + rb"(?![\w-]|\.\w)")
    spared = _as_in_json(str(plan))
    return spared.join(named.sub(lambda _match: new, part) for part in chat.split(spared))


def _as_in_json(text: str) -> bytes:
    return encode_document(text)[1:-1]


def fork_summary(
    home: Path, parent: Session, session_id: str, cwd: str, *, is_whole: bool, is_worktree: bool
) -> Json:
    now = rfc3339()
    basic = minimal_summary(session_id, cwd, parent.title, parent.model, now)
    parents = read_object(parent.directory / SUMMARY) or {}
    dropped: tuple[str, ...] = _NOT_INHERITED + _ALWAYS_NEW
    if cwd != parent.cwd:
        dropped += _OF_THE_DIRECTORY
    inherited = {}
    for name, value in parents.items():
        # A required field of the wrong type would keep grok from resuming the fork.
        is_sound = name not in basic or type(value) is type(basic[name])
        if is_sound and name not in dropped:
            inherited[name] = value
    summary = {
        **basic,
        **(inherited if is_whole else without_recaps(inherited)),
        "parent_session_id": parent.id,
        "forked_at": now,
        "next_trace_turn": 0,
        "grok_home": str(home),
        "session_kind": "worktree" if is_worktree else "fork",
    }
    if is_worktree:  # the history keeps its paths, and with these grok maps them into the worktree
        summary["prompt_display_cwd"] = parents.get("prompt_display_cwd") or parent.cwd
        summary["source_workspace_dir"] = parent.cwd
    return summary


def write_fork_status(draft: Path, parent: Session, summary: Json, is_whole: bool) -> None:
    """With this file, grok injects a notice of the fork."""
    cwd = summary["info"]["cwd"]
    if not is_whole and cwd == parent.cwd:
        return  # the model had no notice at that time, and one would age every result by a turn
    status = {"kind": summary["session_kind"], "source_cwd": parent.cwd, "new_cwd": cwd}
    if not is_whole:
        status["truncated"] = True
    writing.write_new(draft / FORK_STATUS, encode_document(status))


def pass_on_points(draft: Path, stored: SessionFiles, part: Selection, moment: Moment) -> list[str]:
    """Give the fork the points of its prompts. Return the warnings."""
    path = _saved_points(part) or stored.directory / POINTS
    points = Points(path, stored.outline, part.lineage, until=part.end)
    kept = [point for point in points.all if part.is_whole or point.is_damaged or point.owner]
    write_points(draft, points, kept, moment.time)
    return points.warnings


def write_points(draft: Path, points: Points, kept: list[Point], until: float) -> None:
    writing.write_new(draft / POINTS, _point_lines(points, kept, until))


def pass_on_file_evidence(
    draft: Path, witness: GrokWitness, part: Selection, moment: Moment
) -> None:
    """Give the fork all else that its parent knew about who changed which file."""
    stored = witness.stored
    if taken_back := _taken_back(stored, part):
        writing.write_new(draft / TAKEN_BACK, taken_back)
    inherited = witness.for_fork(part.cut_lineage, moment)
    if inherited.turns or inherited.former_cwds:
        writing.write_new(draft / INHERITED, inherited.encode())


def pass_on_reverts(draft: Path, witness: GrokWitness, moment: Moment) -> None:
    """For a fork in another directory, whose files are those of a moment."""
    if reverts := reverts_until(witness.stored.directory, witness.workspace, moment.time):
        writing.write_new(draft / REVERTS, reverts)


def _saved_points(part: Selection) -> Path | None:
    """A revived branch gets the points as they were before our rewind abandoned it."""
    saved = part.rewind.file_outside_workspace(POINTS) if part.rewind else None
    if part.rewind and saved and saved.old:
        return part.rewind.path / saved.old
    return None


def _taken_back(stored: SessionFiles, part: Selection) -> bytes | None:
    saved = part.rewind.file_outside_workspace(TAKEN_BACK) if part.rewind else None
    if part.rewind and saved:
        return part.rewind.saved(saved)
    return read_content(stored.directory / TAKEN_BACK)


def _point_lines(points: Points, kept: list[Point], until: float) -> Iterator[bytes]:
    for has_carried_pairs, run in groupby(kept, lambda point: point.has_carried_pairs):
        if has_carried_pairs:
            yield from (points.line_until(point, until) for point in run)
        else:
            yield from points.lines(list(run))
