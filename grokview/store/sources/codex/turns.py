"""Tells, line by line, where a turn begins. Only newer releases write a turn's bounds."""

from typing import NamedTuple

from grokview.store.sources.codex.messages import (
    event_text,
    is_twin,
    is_users_command,
    is_viewed_image,
    may_be_typed,
    read_mail,
    shell_command_in,
    words_of,
)
from grokview.store.sources.codex.records import MODEL_OUTPUT, Item, command_line

_AT_ONCE_MS = 2000


class Prompt(NamedTuple):
    position: int  # of its first line, which may be an earlier one
    time_ms: int
    text: str
    reason: str | None = None


class TurnFinder:
    def __init__(self, is_subagent: bool) -> None:
        self.is_in_task = False  # between the bounds of a turn, if they are written
        self.interjection: int | None = None  # the position of one that the last record showed
        self._is_subagent = is_subagent
        self._is_open = False  # a prompt has been sent, and its turn is not over
        self._unanswered: Prompt | None = None
        self._awaits_event = False  # that prompt is so far known only from the model's item
        self._has_events = False
        self._message: Item | None = None  # the last record, if it is a message of the user's role
        self._last: Item | None = None  # of those that tell what the turn is doing

    def prompt_at(self, item: Item) -> Prompt | None:
        """Take in the next record. Return a prompt if it shows that one has begun a turn."""
        self.interjection = None
        kind = item.kind
        if kind in ("token_count", "usage", "other"):
            return None
        prompt = self._prompt_at(item)
        if prompt:
            self._is_open = self.is_in_task or prompt.reason != "direct_bash"
            self._unanswered = prompt
        if kind in MODEL_OUTPUT:
            self._unanswered = None
            self._awaits_event = False
            self._is_open = self.is_in_task or kind not in ("reply", "shown_reply")
        elif kind in ("task_start", "task_end", "abort", "rollback", "header"):
            self.is_in_task = kind == "task_start"
            self._is_open = False
        if kind != "settings":
            self._message = item if kind == "user_message" and not prompt else None
        if kind not in ("user_message", "task_start"):
            self._last = item
        return prompt

    def prompt_at_end(self) -> Prompt | None:
        """Return a last message that nothing follows, if no event is known to be on its way."""
        prompt = None if self._has_events else self._bare_prompt()
        if prompt:
            self._is_open = True
            self._awaits_event = True
            self._message = None
        return prompt

    def _prompt_at(self, item: Item) -> Prompt | None:
        kind = item.kind
        if kind == "prompt":
            return self._event_prompt(item)
        if self._is_open:
            return None
        if kind in MODEL_OUTPUT or kind == "task_end":
            return self._bare_prompt()
        if is_users_command(item):
            command = command_line(item.body.get("command"))
            return Prompt(item.position, item.time_ms, command, "direct_bash")
        is_told = self._last is not None and is_users_command(self._last)
        if kind == "user_message" and not is_told and (ran := shell_command_in(item.body)):
            return Prompt(item.position, item.time_ms, ran.command, "direct_bash")
        if kind == "mail" and self._last and self._last.body.get("trigger_turn") is True:
            reason = None if self._is_subagent else "agent_message"
            return Prompt(item.position, item.time_ms, read_mail(item.body).text, reason)
        return None

    def _event_prompt(self, event: Item) -> Prompt | None:
        self._has_events = True
        if self._awaits_event and self._message is None:
            self._awaits_event = False
            return None
        text = event_text(event.body)
        first = event
        # Another message may stand there if the prompt's own is damaged, or was never written.
        if self._message and is_twin(self._message, event):
            first = self._message
            text = text or words_of(first.body)
        if self._is_during_turn(event):
            self.interjection = first.position if text else None
            return None
        is_review = self._last is not None and self._last.kind == "review_start"
        return Prompt(first.position, first.time_ms, text, "review" if is_review else None)

    def _is_during_turn(self, event: Item) -> bool:
        if self.is_in_task:
            is_after_command = self._unanswered and self._unanswered.reason == "direct_bash"
            return self._is_open and not is_after_command
        if self._is_open and is_viewed_image(event.body):
            return True
        # Without bounds: Codex takes in waiting text the moment that it has its results.
        last = self._last
        if last is None or not self._is_open or self._unanswered:
            return False
        return last.kind in ("result", "prompt") and event.time_ms - last.time_ms < _AT_ONCE_MS

    def _bare_prompt(self) -> Prompt | None:
        """Return the last message if it must have been typed, though it has no event."""
        message = self._message
        if message is None or self._is_open or not may_be_typed(message.body):
            return None
        text = words_of(message.body)
        if self._unanswered and self._unanswered.text == text:
            return None  # its event came first
        return Prompt(message.position, message.time_ms, text)
