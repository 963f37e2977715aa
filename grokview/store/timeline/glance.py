"""The last turns of a session, for a preview."""

from typing import NamedTuple

from grokview.store.session import Session

_TURNS = 8
_LONGEST_TEXT = 1200


class Exchange(NamedTuple):
    """A prompt and the last reply to it, shortened."""

    label: str
    reason: str | None
    prompt: str
    reply: str


def last_exchanges(session: Session) -> list[Exchange]:
    from grokview.store.timeline.conversation import Conversation

    conversation = Conversation.glimpse(session, 1 << 18)
    exchanges = []
    for span in conversation.outline.surviving()[-_TURNS:]:
        entries = conversation.entries(span)
        prompt = next((entry for entry in entries if entry.starts_turn), None)
        reply = next((e.text for e in reversed(entries) if e.kind == "assistant"), "")[
            :_LONGEST_TEXT
        ]
        if prompt:
            text = prompt.synthetic_reason or prompt.full_text()[:_LONGEST_TEXT]
            exchanges.append(Exchange(f"#{span.turn}", prompt.synthetic_reason, text, reply))
        elif reply:
            exchanges.append(Exchange("…", None, "", reply))
    return exchanges
