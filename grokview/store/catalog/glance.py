"""The last turns of a session, for a preview."""

from grokview.store.model.conversation import Conversation
from grokview.store.model.details import Exchange

_TURNS = 8
_LONGEST_TEXT = 3000


def last_exchanges(conversation: Conversation) -> list[Exchange]:
    exchanges = []
    for turn in conversation.turns()[-_TURNS:]:
        entries = turn.entries()
        prompt = next((entry for entry in entries if entry.starts_turn), None)
        replies = [entry.text for entry in entries if entry.kind == "assistant"]
        reply = _start_of(replies[-1]) if replies else ""
        steps = [entry for entry in entries if entry.tool or entry.kind == "assistant"]
        last_call = steps[-1].tool.heading if steps and steps[-1].tool else ""
        if prompt:
            label = f"#{turn.prompt_index}"
            reason = prompt.synthetic_reason
            text = reason or _start_of(prompt.full_text())
            exchanges.append(Exchange(label, reason, prompt=text, reply=reply, last_call=last_call))
        elif reply or last_call:  # the turn began before the part that was read
            exchanges.append(Exchange("…", None, prompt="", reply=reply, last_call=last_call))
    return exchanges


def _start_of(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
