"""What a recovered history lacks, and how to say so."""

from dataclasses import dataclass, field

from grokview.store.sources.grok.log.spans import Span


@dataclass
class Losses:
    """Filled in while a history is being recovered."""

    notes: list[str] = field(default_factory=list)
    replayed: list[Span] = field(default_factory=list)  # rebuilt from the log alone
    lost_reasoning: bool = False
    approximate_results: int = 0

    def messages(self) -> list[str]:
        messages = list(self.notes)
        if self.replayed:
            lost = "injected context"
            if self.lost_reasoning:
                lost += " and reasoning items"
            messages.append(
                f"Only the log still holds {_name_turns(self.replayed)}. The calls, results and "
                f"messages come back from it; any {lost} cannot."
            )
        if self.approximate_results:
            messages.append(
                f"{self.approximate_results} tool result(s) come back as you saw them, which may "
                "not be word for word what the model got."
            )
        return messages


def _name_turns(spans: list[Span]) -> str:
    first = spans[0].turn
    last = spans[-1].turn
    if first == last:
        return f"turn #{first}"
    count = len({span.turn for span in spans})
    return f"{count} turns, from #{first} to #{last}"
