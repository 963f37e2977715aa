"""Reading messages: which words were typed, which were injected, and why."""

import re
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_list, as_str
from grokview.store.sources.codex.records import Item, parts_of, text_of
from grokview.store.sources.foreign.picture import Picture

SUMMARY_OPENING = "Another language model started"

# By how an injected text begins.
_REASONS = {
    "# AGENTS.md instructions": "project_instructions",
    "<user_instructions>": "project_instructions",
    "<environment_context>": "session_prefix",
    "<subagent_notification>": "subagent_completed",
    "<hook_prompt": "stop_hook_feedback",
    SUMMARY_OPENING: "compaction_meta",
}
_EDITOR_OPENINGS = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_EDITOR_CLOSING = "## My request for Codex:\n"
_OPENING_TAG = re.compile(r"\s*<[a-z]+[_ ][a-z_ ]+>")  # as Codex names them, and HTML does not
_IMAGE_TAG = re.compile(r"</?image( name=.*)?>")
_DATA_URI = re.compile(r"data:(?P<type>[^;,]*);base64,")
_SHELL_COMMAND = re.compile(
    r"(?s)<user_shell_command>\n<command>\n(?P<command>.*?)\n</command>\n"
    r"<result>\n(?P<result>.*)\n</result>\n</user_shell_command>"
)
_MAIL = re.compile(r"(?s)Message Type: (?P<type>\w+)\n.*?Payload:\n(?P<payload>.*)")
_HIDDEN_BLOCK = re.compile(r"(?ms)^<(proposed_plan|oai-mem-citation)>\n.*?\n</\1>$")
_AROUND_RULES = re.compile(
    r"(?m)^(?:</?(?:INSTRUCTIONS|user_instructions)>|# AGENTS.md instructions.*)$"
)
_SKILLS_OPENING = "## Skills\nA skill is a set of"  # older releases list theirs after the rules
_CIPHERTEXT = re.compile(r"gAAAA[\w=-]+")


class ShellCommand(NamedTuple):
    """A `!` command, as the model is told of it."""

    command: str
    result: str


class Mail(NamedTuple):
    author: str
    text: str
    is_report: bool


def reason_for(injected: str) -> str:
    for opening, reason in _REASONS.items():
        if injected.startswith(opening):
            return reason
    return "system_reminder"


def rules_in(instructions: str) -> str:
    """Return the text of the AGENTS.md files, without what Codex puts around it."""
    rules, _, _ = _AROUND_RULES.sub("", instructions).partition(_SKILLS_OPENING)
    return rules.strip()


def _labels(message: Json) -> list[str]:
    notes = as_dict(message.get("internal_chat_message_metadata_passthrough"))
    labels = map(as_str, as_list(notes.get("content_item_kinds")))
    return [label for label in labels if label != "unknown"]


def is_labelled_typed(message: Json) -> bool:
    """Whether Codex says that the words are the user's. Only newer releases say."""
    return any(label.startswith("user.") for label in _labels(message))


def may_be_typed(message: Json) -> bool:
    if _labels(message):
        return is_labelled_typed(message)
    text = words_of(message)
    return bool(text) and not text.startswith(tuple(_REASONS)) and not _OPENING_TAG.match(text)


def texts_of(message: Json) -> list[str]:
    """Return a message's texts, without the tags around its images."""
    texts = [as_str(part.get("text")) for part in parts_of(message.get("content"))]
    return [text for text in texts if text and not _IMAGE_TAG.fullmatch(text)]


def words_of(message: Json) -> str:
    return "\n".join(texts_of(message))


def event_text(event: Json) -> str:
    """Return the text of a prompt or a reply, as the user's screen showed it."""
    return as_str(event.get("message")) or text_of(event.get("content"))


def is_viewed_image(event: Json) -> bool:
    """Whether a prompt's event is only how an old release shows the model an image."""
    return bool(event.get("images")) and not event_text(event)


def typed_part(prompt: str) -> str:
    """Return a prompt without what an editor put before it."""
    if prompt.lstrip().startswith(_EDITOR_OPENINGS) and _EDITOR_CLOSING in prompt:
        _, _, prompt = prompt.partition(_EDITOR_CLOSING)
    return prompt


def reply_text(reply: Item) -> str:
    """Return a reply without the blocks that Codex takes out of it. A plan has its own event."""
    text = event_text(reply.body)
    return _HIDDEN_BLOCK.sub("", text) if reply.kind == "reply" and "</" in text else text


def is_twin(message: Item, event: Item) -> bool:
    """Whether a message is the model's copy of the prompt that an event tells of."""
    if is_labelled_typed(message.body):
        return True
    text = event_text(event.body).strip()
    words = words_of(message.body)
    if text:
        return text in words
    return not words or (may_be_typed(message.body) and not is_viewed_image(event.body))


def pictures_in(content: object) -> list[Picture]:
    pictures = []
    for part in parts_of(content):
        address = as_str(part.get("image_url"))
        if opening := _DATA_URI.match(address):
            pictures.append(Picture(opening["type"], address[opening.end() :]))
    return pictures


def shell_command_in(message: Json) -> ShellCommand | None:
    found = _SHELL_COMMAND.fullmatch(words_of(message).strip())
    if found is None or is_labelled_typed(message):
        return None
    return ShellCommand(found["command"], found["result"])


def is_users_command(item: Item) -> bool:
    return item.kind == "command" and item.body.get("source") == "user_shell"


def read_mail(body: Json) -> Mail:
    text = "".join(map(_mail_part, parts_of(body.get("content"))))
    author = as_str(body.get("author"))
    if found := _MAIL.match(text):
        return Mail(author, found["payload"], is_report=found["type"] == "FINAL_ANSWER")
    return Mail(author, text, is_report=False)


def _mail_part(part: Json) -> str:
    sealed = as_str(part.get("encrypted_content"))
    return as_str(part.get("text")) or readable(sealed)


def readable(text: str) -> str:
    """Return the text, or a note if only OpenAI's servers can read it."""
    return "[encrypted]" if _CIPHERTEXT.fullmatch(text) else text
