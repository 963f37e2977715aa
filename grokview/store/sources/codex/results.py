"""Reading a call's result, which Codex words differently for each tool and release."""

import re
from typing import Literal, NamedTuple

from grokview.store.disk.values import as_dict, as_int, as_str
from grokview.store.sources.codex.records import object_in, parts_of

# plain: the text does not say how the call ended.
Outcome = Literal["plain", "completed", "failed", "running", "aborted", "refused"]

_HEADER = re.compile(
    r"(?:(?:Chunk ID:|Wall time|Duration:|Exit code:|Process |Script |Original token count:"
    r"|Total output lines:)[^\n]*\n)+Output:(?:\n|\Z)"
)
_EXIT_CODE = re.compile(r"(?:Exit code:|Process exited with code) (-?\d{1,10})\n")
_ABORTED = re.compile(r"(?:Wall time[^\n]*\n)?aborted(?: by user[^\n]*)?\Z")
_REFUSED = re.compile(r"[^\n]{0,80}rejected by (?:the )?user")
_FAILED = re.compile(
    r"(?:failed to |unable to |unsupported (?:custom tool )?call|execution error"
    r"|\w+ (?:verification )?failed[: ])"
)


class Result(NamedTuple):
    told: str  # all of it, as the model got it
    output: str  # without its header
    outcome: Outcome
    exit_code: int | None = None


def read_result(content: object) -> Result:
    told = _joined(content)
    if header := _HEADER.match(told):
        return _with_header(told, header[0])
    wrapped = object_in(told) if '"metadata"' in told else {}
    exit_code = as_int(as_dict(wrapped.get("metadata")).get("exit_code"))
    if exit_code is not None:
        return Result(told, as_str(wrapped.get("output")), _outcome_of(exit_code), exit_code)
    if _ABORTED.match(told):
        return Result(told, told, "aborted")
    if _REFUSED.match(told):
        return Result(told, told, "refused")
    return Result(told, told, "failed" if _FAILED.match(told) else "plain")


def read_printed_result(output: str) -> Result | None:
    """Return a command's result, if that is all that a script printed."""
    printed = object_in(output)
    if "chunk_id" not in printed:
        return None
    exit_code = as_int(printed.get("exit_code"))
    outcome: Outcome = "running" if exit_code is None else _outcome_of(exit_code)
    return Result(output, as_str(printed.get("output")), outcome, exit_code)


def _outcome_of(exit_code: int) -> Outcome:
    return "failed" if exit_code else "completed"


def _joined(content: object) -> str:
    """Return the texts of a result, each beginning on a line of its own."""
    texts: list[str] = []
    for part in parts_of(content):
        if text := as_str(part.get("text") or part.get("content")):
            is_in_mid_line = bool(texts) and not texts[-1].endswith("\n")
            texts.append(f"\n{text}" if is_in_mid_line else text)
    return "".join(texts)


def _with_header(told: str, header: str) -> Result:
    output = told[len(header) :]
    if found := _EXIT_CODE.search(header):
        exit_code = int(found[1])
        return Result(told, output, _outcome_of(exit_code), exit_code)
    if "Script running" in header or "Process running" in header:
        return Result(told, output, "running")
    has_failed = header.startswith(("Script failed", "Script terminated"))
    return Result(told, output, "failed" if has_failed else "completed")
