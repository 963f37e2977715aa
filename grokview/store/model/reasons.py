"""Why grok put a user item into a conversation that nobody typed there."""

from typing import Literal

TagFamily = Literal["context", "recovery", "wake-up", "goals", "own words", "unknown"]

UNTAGGED = "untagged"  # our name for injected text to which grok gave no reason

FAMILIES: dict[TagFamily, tuple[str, ...]] = {
    "context": (
        "system_reminder",
        "project_instructions",
        "session_prefix",
        "working_directory_switch",
        UNTAGGED,
    ),
    "recovery": ("compaction_meta", "auto_continue", "auto_recovery", "length_continue"),
    "wake-up": (
        "task_completed",
        "subagent_completed",
        "notification_drain",
        "scheduler_fired",
        "agent_message",
    ),
    "goals": ("goal_setup", "goal_summary", "goal_classifier_nudge", "stop_hook_feedback"),
    "own words": ("interjection", "direct_bash", "parent_human_message"),
}
_FAMILY_OF = {reason: family for family, reasons in FAMILIES.items() for reason in reasons}
_GLIMPSE_LENGTH = 2000
_WITHIN_A_TURN = frozenset(
    {
        *FAMILIES["context"],
        *FAMILIES["recovery"],
        "interjection",
        "stop_hook_feedback",
        "goal_summary",
    }
)


def normal_reason(stored: object) -> str | None:
    """Return our name for a reason that grok stored; None if the user typed the item."""
    if stored in (None, "human", "primary", ""):
        return None
    if stored == "parent_agent_message":
        return "agent_message"
    return stored if isinstance(stored, str) else "unknown"


def family_of(reason: str) -> TagFamily:
    return _FAMILY_OF.get(reason, "unknown")


def is_injected(reason: str | None) -> bool:
    """Whether the words are a program's rather than the user's."""
    return reason is not None and family_of(reason) != "own words"


def can_start_turn(reason: str | None) -> bool:
    return reason not in _WITHIN_A_TURN


def reason_of_wake_up(prompt_id: str) -> str | None:
    """Return the reason that a wake-up's prompt id begins with. The log has it nowhere else."""
    if prompt_id.startswith("notifications-"):
        return "notification_drain"
    spelled = prompt_id.replace("-", "_")
    for reason in FAMILIES["wake-up"]:
        if spelled.startswith(reason):
            return reason
    return None


def without_outer_tags(text: str) -> str:
    """Return the start of injected text on one line, without its lines of bare tags."""
    lines = (line.strip() for line in text[:_GLIMPSE_LENGTH].splitlines())
    return " ".join(line for line in lines if not (line.startswith("<") and line.endswith(">")))
