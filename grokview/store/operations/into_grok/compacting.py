"""A fork's compactions: those of the other tool, and our own where the history outgrows grok."""

import re
from collections import Counter

from grokview.store.operations.into_grok.draft import Draft
from grokview.store.operations.into_grok.history import History, Step
from grokview.store.operations.into_grok.left_out import Loss
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.grok.chat.items import Item, user_item
from grokview.store.sources.grok.layout import SEGMENTS
from grokview.store.sources.grok.wrappers import SUMMARY_OPENING

_REMINDER = re.compile(r"(?ms)^<system-reminder>\n.*?^</system-reminder>\n")
_OUTGROWN = (
    "The turns before the ones that follow did not fit the context window, and nobody has "
    "summarised them. They can be read in {}."
)


class Compactor:
    def __init__(self, draft: Draft, history: History, preamble: str, losses: Counter[Loss]):
        self._draft = draft
        self._history = history
        self._preamble = preamble
        self._losses = losses
        self._summary = ""  # the last of the other tool's
        self.prompts: dict[int, str] = {}  # by position: what was typed, as the model got it
        history.start([user_item(preamble)], [])

    def as_recorded(self, compaction: ForeignEntry, open_prompt: str, prompts_begun: int) -> None:
        """Go on from the other tool's summary. `open_prompt` is set if its turn goes on too."""
        history = self._history
        summary = history.capped_for_head(_REMINDER.sub("", compaction.text).strip())
        kept = set(compaction.kept)
        if compaction.follows_kept:
            self._summarise_the_end(summary, kept, prompts_begun)
            return
        self._summary = summary
        steps = [step for step in history.steps if step.positions & kept]
        prompts = []
        if all(step.items[0].type == "user" for step in steps):
            # Prompts that were kept without their answers are no turns, and precede the summary.
            prompts = [text for position, text in self.prompts.items() if position in kept]
            steps = []
        has_open_prompt = any(step.items[0].prompt_index == prompts_begun - 1 for step in steps)
        if open_prompt and open_prompt not in prompts and not has_open_prompt:
            prompts.append(open_prompt)
        self._compact(prompts, self._summary, steps, prompts_begun)
        self._losses["summarised"] = prompts_begun - _turns_in(steps)
        self._losses["outgrown"] = 0
        self.if_full(prompts_begun)

    def _summarise_the_end(self, summary: str, kept: set[int], prompts_begun: int) -> None:
        """Put a summary after the steps that stay. Earlier summaries stay too."""
        history = self._history
        steps = [step for step in history.steps if step.positions & kept or not step.positions]
        self._losses["summarised"] += _turns_in(history.steps) - _turns_in(steps)
        head = [self._preamble_item(), *history.head[1:]]
        last = Step([_summary_item(summary)], prompts_begun=prompts_begun)
        self._go_on_from(head, [*steps, last], summary, prompts_begun)
        self.if_full(prompts_begun)

    def if_full(self, prompts_begun: int) -> None:
        """Let the oldest steps go, if the history would not fit even without its results."""
        if not self._history.is_full:
            return
        steps = self._history.latest_steps()
        first = steps[0] if steps else self._history.steps[-1]
        has_its_prompt = bool(steps) and first.items[0].prompt_index is not None
        prompts = [first.prompt] if first.prompt and not has_its_prompt else []
        note = _OUTGROWN.format(self._draft.place / SEGMENTS)
        self._draft.move_on(0, distinct=True)
        self._compact(prompts, f"{self._summary}\n\n{note}".strip(), steps, prompts_begun)
        self._losses["outgrown"] = max(1, first.prompts_begun - 1)

    def _compact(
        self, prompts: list[str], summary: str, steps: list[Step], prompts_begun: int
    ) -> None:
        item = _summary_item(summary)
        head = [self._preamble_item(), *self._latest(prompts), item]
        self._go_on_from(head, steps, item.text, prompts_begun)

    def _go_on_from(
        self, head: list[Item], steps: list[Step], summary: str, prompts_begun: int
    ) -> None:
        before = self._history.items()
        self._history.start(head, steps)
        self._draft.compact(before, self._history.items(), summary, prompts_begun)

    def _preamble_item(self) -> Item:
        return user_item(self._preamble, synthetic_reason="compaction_meta")

    def _latest(self, prompts: list[str]) -> list[Item]:
        """Return as many of the prompts as there is room for, and always the last."""
        capped = self._history.capped_for_head
        kept = [capped(last) for last in prompts[-1:]]
        for prompt in reversed(prompts[:-1]):
            together = "".join([prompt, *kept])
            if capped(together) != together:
                break
            kept.insert(0, prompt)
        return [user_item(prompt) for prompt in kept]


def _summary_item(summary: str) -> Item:
    if not summary.startswith(SUMMARY_OPENING):
        summary = f"{SUMMARY_OPENING} from a summary of its earlier turns.\n\nSummary:\n{summary}"
    return user_item(summary, synthetic_reason="compaction_meta")


def _turns_in(steps: list[Step]) -> int:
    return sum(step.items[0].prompt_index is not None for step in steps)
