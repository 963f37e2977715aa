"""Tells the runs of our own hook from those of others. Ours prints nothing, and blocks nothing."""

from grokview.store.disk.values import Json, as_dicts, as_str
from grokview.store.sources.grok.layout import OWN_HOOK_NAME

_NAME_PREFIX = f"global/{OWN_HOOK_NAME}:"


def is_ours(run: Json) -> bool:
    return as_str(run.get("name")).startswith(_NAME_PREFIX)


def is_ours_around_a_call(execution: Json) -> bool:
    return "tool_name" in execution and any(map(is_ours, as_dicts(execution.get("runs"))))
