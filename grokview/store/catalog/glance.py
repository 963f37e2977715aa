"""The last turns of a session, for a preview."""

from grokview.store.model.conversation import Conversation
from grokview.store.model.details import Exchange

_TURNS = 8
_LONGEST_TEXT = 1200


def last_exchanges(conversation: Conversation) -> list[Exchange]:
    exchanges = []
    for turn in conversation.turns()[-_TURNS:]:
        entries = turn.entries()
        prompt = next((entry for entry in entries if entry.starts_turn), None)
        replies = [entry.text for entry in entries if entry.kind == "assistant"]
        reply = replies[-1][:_LONGEST_TEXT] if replies else ""
        if prompt:
            label = f"#{turn.prompt_index}"
            reason = prompt.synthetic_reason
            text = reason or prompt.full_text()[:_LONGEST_TEXT]
            exchanges.append(Exchange(label=label, reason=reason, prompt=text, reply=reply))
        elif reply:  # the turn began before the part that was read
            exchanges.append(Exchange(label="…", reason=None, prompt="", reply=reply))
    return exchanges
