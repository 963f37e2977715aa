"""How the files, prompts and commands of a plan are printed, as text and as JSON."""

from collections.abc import Sequence

from grokview.cli.output import Json
from grokview.render.phrases import count
from grokview.render.safe import safe_line
from grokview.render.wording import CHANGED_AGAIN, what_happened
from grokview.store.model.changes import REASONS, Choice, FileChange, OtherChange
from grokview.store.model.errors import RefusedError

LONGEST_COMMAND = 200
_LONGEST_HINT = 60
_MOST_LISTED = 10


def undecided_error(conflicts: list[str]) -> RefusedError:
    return RefusedError(
        f"Found {count(len(conflicts), 'conflicting file')}, so nothing was written. "
        "Choose --on-conflict keep, merge or overwrite."
    )


def prompt_lines(prompts: Sequence[str], first: int) -> list[str]:
    lines = [f"  #{number} {text}" for number, text in enumerate(prompts[:_MOST_LISTED], first)]
    if len(prompts) > _MOST_LISTED:
        lines.append(f"  and {len(prompts) - _MOST_LISTED:,} more")
    return lines


def command_warnings(commands: Sequence[str]) -> list[str]:
    """Warn of the commands whose effects stay, if there are any."""
    if not commands:
        return []
    listed = "; ".join(safe_line(text, LONGEST_COMMAND) for text in commands[:_MOST_LISTED])
    return [f"Ran {count(len(commands), 'command')} whose effects stay: {listed}"]


def file_json(file: FileChange, choice: Choice) -> Json:
    return {
        "path": file.path,
        "status": file.status,
        "reason": file.reason,
        "action": file.action(choice),
        "hint": file.hint or None,
        "source": file.offer or file.earlier_source or None,
        "commands": file.commands,
        "doubt": file.doubt or None,
    }


def file_line(file: FileChange, choice: Choice, undoing: bool = False) -> str:
    action = "restore" if choice == "earlier" else file.action(choice)
    if file.earlier_source:
        what = "a command may have changed it first"
        remarks = _remarks(what, "", file.earlier_source, is_taken=choice == "earlier")
        return f"  ✓ {action:<9} {safe_line(file.path)}  ({remarks})"
    if not file.reason:
        return f"  ✓ {action:<9} {safe_line(file.path)}{_by(file)}"
    what = CHANGED_AGAIN if undoing else REASONS[file.reason]
    if file.doubt:
        what += f": {safe_line(file.doubt)}"
    remarks = _remarks(what, file.hint, file.offer, is_taken=choice != "keep")
    return f"  ! {action:<9} {safe_line(file.path)}  ({remarks}){_by(file)}"


def _by(file: FileChange) -> str:
    if not file.commands:
        return ""
    more = f" and {len(file.commands) - 1} more" if len(file.commands) > 1 else ""
    command = file.commands[-1]
    cut = "…" if len(command) > _LONGEST_HINT else ""
    return f"  by `{safe_line(command, _LONGEST_HINT)}{cut}`{more}"


def other_json(other: OtherChange, is_taken: bool) -> Json:
    return {
        "path": other.path,
        "restorable": other.restorable,
        "vanished": other.has_vanished,
        "source": other.source,
        "hint": other.hint or None,
        "action": "restore" if is_taken else "keep",
    }


def other_line(other: OtherChange, is_taken: bool) -> str:
    action = "restore" if is_taken else "keep"
    remarks = _remarks(what_happened(other), other.hint, other.source, is_taken)
    return f"  ? {action:<9} {safe_line(other.path)}  ({remarks})"


def _remarks(what: str, hint: str, source: str | None, is_taken: bool) -> str:
    remarks = [what]
    if hint:
        remarks.append(f"probably `{safe_line(hint, _LONGEST_HINT)}`")
    if source:
        remarks.append(f"from {source}" if is_taken else f"--also takes it from {source}")
    return "; ".join(remarks)
