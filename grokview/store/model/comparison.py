"""Two attempts side by side: what each did since they parted, and how their files differ."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grokview.store.model.conversation import Conversation
from grokview.store.model.diffs import Changes, Diffstat
from grokview.store.model.session import Session
from grokview.store.model.usage import Usage


class Prompt(NamedTuple):
    prompt_index: int
    preview: str
    reason: str | None  # why it was sent, if nobody typed it


@dataclass(frozen=True)
class Attempt:
    """What one session did after it parted from the other."""

    session: Session
    prompts: tuple[Prompt, ...]
    last_reply: str
    usage: Usage
    stat: Diffstat
    conversation: Conversation = field(compare=False, repr=False)  # as far as it was compared


@dataclass(frozen=True)
class Comparison:
    first: Attempt
    second: Attempt
    shared_prompts: int  # they parted at the prompt of this number
    changes: Changes  # from the files as the first left them to those of the second
