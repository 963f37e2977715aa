"""What is shown of a session beside its timeline."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from grokview.store.model.conversation import Conversation
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage


@dataclass(frozen=True, kw_only=True)
class PromptUsage:
    """A prompt that no rewind has abandoned, with what it spent."""

    prompt_index: int
    preview: str
    reason: str | None  # why it was sent, if nobody typed it
    usage: Usage


class Relative(NamedTuple):
    relation: Literal["parent", "ancestor", "fork", "subagent", "sibling"]
    session: Session


@dataclass(frozen=True, kw_only=True)
class Details:
    session: Session
    prompts: int
    usage: Usage  # its own
    inherited_usage: Usage  # of a fork: what its parent paid for the turns that they share
    by_prompt: list[PromptUsage]
    abandoned_usage: Usage
    other_usage: Usage  # what the total has beyond those two, such as background work
    ancestors: list[Session]  # the parent first
    family_size: int
    family_usage: Usage
    relatives: list[Relative]  # the nearest first
    context_tokens: int | None
    conversation: Conversation  # for what is slower to read: its changes and its todos
    inherited_prompts: int | None  # of a fork


@dataclass(frozen=True)
class Exchange:
    """A prompt and the last reply to it, shortened."""

    label: str
    reason: str | None
    prompt: str
    reply: str
    last_call: str = ""  # if the turn went on after that reply


def last_todos(conversation: Conversation, progress: Progress = unreported) -> str:
    """Return the text of the latest todo list. Without one, it reads every turn."""
    turns = conversation.turns()
    for done, turn in enumerate(reversed(turns)):
        progress(done / len(turns))
        for entry in reversed(turn.entries()):
            if entry.kind == "todo":
                return entry.text
    return ""
