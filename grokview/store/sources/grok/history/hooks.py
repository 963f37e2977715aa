"""Which logged results a hook may have kept from the model.

A PostToolUse hook can replace the model's copy of a result. The log keeps the original, and says
only that a hook ran for some call of a tool.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.sources.grok.entries import GrokCall
from grokview.store.sources.grok.log.own_hook import is_ours
from grokview.store.sources.grok.log.records import read_record

_AFTER_TOOL = "post_tool_use"
# grok ignores what a hook printed after these failures. After others, a replacement can stand.
_FAILURES_WITHOUT_OUTPUT = ("exit code ", "timed out after ")


@dataclass(frozen=True)
class HookedTools:
    """The tools of one turn whose results a hook may have replaced."""

    names: frozenset[str]
    is_every_tool: bool  # a hook ran, and the log does not tell for which call

    def covers(self, call: GrokCall) -> bool:
        if call.by_user or call.on_server:
            return False
        return self.is_every_tool or not self.names.isdisjoint(_names_of(call))


def hooked_tools(lines: Iterable[bytes], calls: list[GrokCall]) -> HookedTools:
    """Return what a turn's hooks covered, given its calls and its `hook_execution` lines."""
    names = set()
    has_damaged_line = False
    for line in lines:
        record = read_record(line)
        if record is None:
            has_damaged_line = True
        elif record.kind == "hook_execution" and _may_have_replaced(record.update):
            names.add(as_str(record.update.get("tool_name")))
    called = {name for call in calls for name in _names_of(call)}
    has_unknown_tool = not names <= called
    return HookedTools(frozenset(names), is_every_tool=has_damaged_line or has_unknown_tool)


def _may_have_replaced(execution: Json) -> bool:
    if execution.get("event_name") != _AFTER_TOOL:
        return False
    runs = as_dicts(execution.get("runs"))
    return not runs or not all(_left_result_alone(run) for run in runs)


def _left_result_alone(run: Json) -> bool:
    if is_ours(run):
        return True
    outcome = as_dict(run.get("status"))
    if outcome.get("status") == "failed":
        return as_str(outcome.get("error")).startswith(_FAILURES_WITHOUT_OUTPUT)
    return outcome.get("status") == "skipped"


def _names_of(call: GrokCall) -> set[str]:
    """Return what a hook's line may call a tool. For MCP, that is the tool behind `use_tool`."""
    return {call.name, as_str(as_dict(call.arguments).get("tool_name"))} - {""}
