"""A source's evidence about files, a prompt at a time, at the cost of that prompt alone.

It is history: an edit of a surviving prompt is in it even if it has been taken back since.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from grokview.store.model.evidence import Evidence, Witness
from grokview.store.model.session import Session

# Gives the copies that the journal has of a session's file of some name, the newest first.
SavedCopies = Callable[[Session, str], Iterable[Path]]


@dataclass
class PromptEvidence:
    """All that was recorded from one prompt up to the next.

    A clue of an earlier prompt's subagent has that prompt's number. One of an abandoned turn has
    none, and is there only if its edit was left in the file.
    """

    evidence: Evidence
    prompt_id: str  # by which checkpoints know the turn
    turn_start: float
    turn_end: float  # from here on, only abandoned turns and the user's own commands ran
    end: float
    subagent_ids: dict[str, str] = field(default_factory=dict)  # by the id of each one's calls
    taken_back: frozenset[str] = frozenset()  # ids, to look up for abandoned turns' commands


class PromptWitness(Protocol):
    @property
    def witness(self) -> Witness:
        """The same evidence, up to now."""

    @property
    def prompt_count(self) -> int: ...

    @property
    def is_mid_turn(self) -> bool:
        """Whether the last prompt's turn has no recorded end."""

    @property
    def top(self) -> str:
        """The top of the repository that it ran in, even if that has gone; else its directory."""

    def during(self, prompt_index: int) -> PromptEvidence: ...

    def prompt_id(self, prompt_index: int) -> str:
        """Return it without the rest of the evidence. Past the last prompt, it is empty."""

    def last_prompt_of_work(self, prompt_index: int) -> int:
        """Return the last prompt during which this one's subagents may have been at work."""

    def prompts_that_may_edit(self, path: str) -> list[int]:
        """Return, in order, the prompts that may have clues about a real path."""

    def version(self, prompt_index: int) -> Hashable:
        """Return something that changes whenever a prompt's own changes may have."""
