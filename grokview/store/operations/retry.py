"""A prompt to try again, and the file that keeps its edited text until grok has it."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.places import Places
from grokview.store.model.conversation import Conversation, Turn
from grokview.store.model.entries import Entry, Image
from grokview.store.model.errors import UsageError
from grokview.store.model.ids import checked_id
from grokview.store.model.session import Session

_FOLDER = "drafts-1"  # the number is the format's version


class Draft:
    """The edited text of one prompt of one session. It is plain text, so an editor can open it."""

    def __init__(self, places: Places, session: Session, prompt_index: int) -> None:
        self.path: Path = places.state / _FOLDER / f"{checked_id(session.id)}.{prompt_index}.md"

    def read(self) -> str | None:
        try:
            text = self.path.read_text(encoding="utf-8-sig", errors="replace")
        except FileNotFoundError:
            return None
        return text.removesuffix("\n")  # editors end the last line

    def save(self, text: str) -> None:
        writing.make_private_directory(self.path.parent)
        writing.replace(self.path, f"{text}\n".encode(errors="replace"))

    def discard(self) -> None:
        with contextlib.suppress(OSError):  # a draft that stays does no harm
            self.path.unlink()


def discard_drafts(places: Places, session_id: str) -> None:
    """An editor's backups and swap files go too."""
    for path in (places.state / _FOLDER).glob(f"*{checked_id(session_id)}.*"):
        if path.name.lstrip(".#").startswith(f"{session_id}."):
            path.unlink()


@dataclass(frozen=True)
class Retry:
    session: Session
    prompt_index: int
    original: str | None  # None if the session has been rewound already, and only a draft is left
    images: tuple[Image, ...]  # of the original; a command line cannot carry them
    draft: Draft


def begin_retry(places: Places, conversation: Conversation, prompt_index: int | None) -> Retry:
    """By default it is of a draft that grok never got, or else of the last typed prompt."""
    session = conversation.session
    prompts = conversation.prompts()
    unsent = Draft(places, session, len(prompts))
    if prompt_index in (None, len(prompts)) and unsent.path.exists():
        return Retry(session, len(prompts), None, (), unsent)
    if prompt_index is None:
        prompt_index = _last_typed(prompts)
    if prompt_index >= len(prompts):
        raise UsageError(f"The session has no prompt #{prompt_index} to retry.")
    turn = prompts[prompt_index]
    if turn.reason:
        raise UsageError(f"Nobody typed prompt #{prompt_index}. Retry one of your own.")
    prompt = _prompt_of(turn)
    if prompt is None:
        raise UsageError(f"Prompt #{prompt_index} cannot be read. Rewind, and type it again.")
    draft = Draft(places, session, prompt_index)
    return Retry(session, prompt_index, prompt.text, tuple(prompt.images), draft)


def was_sent(conversation: Conversation, prompt_index: int, text: str) -> bool:
    """Whether the conversation has these words as a prompt, from that number on."""
    prompts = (_prompt_of(turn) for turn in conversation.prompts()[prompt_index:])
    return any(prompt and prompt.text.split() == text.split() for prompt in prompts)


def _prompt_of(turn: Turn) -> Entry | None:
    return next((entry for entry in turn.entries() if entry.starts_turn), None)


def _last_typed(prompts: list[Turn]) -> int:
    typed = [number for number, turn in enumerate(prompts) if not turn.reason]
    if not typed:
        raise UsageError("The session has no typed prompt to retry.")
    return typed[-1]
