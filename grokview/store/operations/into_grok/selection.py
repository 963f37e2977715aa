"""Which turns of another tool's session a fork takes."""

from typing import NamedTuple

from grokview.store.model.errors import UsageError
from grokview.store.sources.foreign.spans import Layout, Span


class Selection(NamedTuple):
    lineage: list[Span]
    following: Span | None  # the turn that came next, unless the fork goes up to now

    @property
    def prompt_count(self) -> int:
        return sum(span.is_prompt for span in self.lineage)

    @property
    def open_turn(self) -> Span | None:
        """The session's last turn, if the fork takes it and nothing has ended it."""
        if self.following is not None:
            return None
        last = self.lineage[-1]
        return last if last.is_prompt and last.end is None and not last.was_interrupted else None

    def precedes(self, span: Span) -> bool:
        """Whether a span lies past the cut."""
        return self.following is not None and span.position >= self.following.position


def select(layout: Layout, spans: list[Span], before: int | None, branch: int | None) -> Selection:
    lineage = layout.surviving
    following = None
    if branch is not None:
        lineage = _lineage_of(_end_of_branch(layout, branch))
        following = next(span for span in spans if span.position > lineage[-1].position)
    prompts = [span for span in lineage if span.is_prompt]
    if before is None or before == len(prompts):
        return Selection(lineage, following)
    if not 0 <= before < len(prompts):
        known = f"Choose from 0 to {len(prompts)}." if prompts else "The session has none."
        raise UsageError(f"There is no prompt {before}. {known}")
    return Selection(lineage[: lineage.index(prompts[before])], prompts[before])


def _end_of_branch(layout: Layout, number: int) -> Span:
    branches = layout.branches
    if not 0 <= number < len(branches):
        known = f"Choose from 0 to {len(branches) - 1}." if branches else "The session has none."
        raise UsageError(f"There is no abandoned branch {number}. {known}")
    return branches[number].spans[-1]


def _lineage_of(last: Span) -> list[Span]:
    lineage = [last]
    while parent := lineage[-1].parent:
        lineage.append(parent)
    return lineage[::-1]
