"""Masks a conversation's entries before any of their text is cut, escaped or coloured."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

from grokview.export.secrets.redactor import Redactor
from grokview.export.secrets.tokens import LONGEST_KEY
from grokview.render.labels import label_of
from grokview.render.safe import safe_output
from grokview.store.model.conversation import Conversation
from grokview.store.model.entries import Diff, Entry, ToolCall
from grokview.store.model.progress import Progress

_HOME_AT_START = re.compile(r"/(?:home|Users)/[^/]+")


def learn_secrets(redactor: Redactor, conversation: Conversation, progress: Progress) -> None:
    """Read all of it, whatever is exported: a reply may repeat an earlier output."""
    session = conversation.session
    redactor.learn_home(os.path.expanduser("~").rstrip("/"))
    if other_home := _HOME_AT_START.match(session.cwd):  # it may be from another machine
        redactor.learn_home(other_home[0])
    for entry in conversation.everything(progress):
        place = label_of(entry)
        for text in _texts_of(entry):
            redactor.learn(text, entry.prompt_index, place)
    redactor.learn(session.title, place="the title")


def _texts_of(entry: Entry) -> Iterator[str]:
    call = entry.tool
    if call is None:
        yield safe_output(f"{entry.label}\n{entry.text}")
        return
    texts = [call.heading, call.command, call.arguments_text()]
    for diff in call.diffs:
        texts += [diff.old, diff.new]
        for place in diff.placements:
            lead = place.context_before + place.prefix
            texts += [lead + diff.old, lead + diff.new, place.context_after]
    yield safe_output("\n".join(texts))
    overlap = ""  # a private key may lie across two parts
    for part in map(safe_output, call.output_parts()):
        yield overlap + part
        overlap = part[-LONGEST_KEY:].partition("\n")[2]


def masked_entry(entry: Entry, redactor: Redactor) -> Entry:
    return replace(
        entry,
        text=redactor.masked(safe_output(entry.text)),
        label=redactor.masked_heading(entry.label),
        tool=entry.tool and _MaskedCall.of(entry.tool, redactor),
    )


@dataclass(slots=True, kw_only=True)
class _MaskedCall(ToolCall):
    """A call whose output, which may be huge, is masked as it is read."""

    original: ToolCall
    redactor: Redactor

    @classmethod
    def of(cls, call: ToolCall, redactor: Redactor) -> "_MaskedCall":
        values: dict[str, Any] = {each.name: getattr(call, each.name) for each in fields(ToolCall)}
        masked = cls(**values, original=call, redactor=redactor)
        masked.name = redactor.masked(call.name)
        masked.title = redactor.masked_heading(call.title)
        masked.arguments = {"command": redactor.masked(call.command)}
        masked.output = ""
        masked.diffs = [_masked_diff(diff, redactor) for diff in call.diffs]
        masked.paths = [redactor.masked(path) for path in call.paths]
        return masked

    def arguments_text(self) -> str:
        return self.redactor.masked(self.original.arguments_text())

    def output_parts(self) -> Iterator[str]:
        may_have_grown = self.original.output_file() is not None
        for part in map(safe_output, self.original.output_parts()):
            if may_have_grown:
                self.redactor.learn(part)
            yield self.redactor.masked(part)


def _masked_diff(diff: Diff, redactor: Redactor) -> Diff:
    mask = redactor.masked
    for place in diff.placements:
        sides = (diff.old, diff.new)
        if any(mask(place.prefix + side) != mask(place.prefix) + mask(side) for side in sides):
            # A secret, or its name, begins ahead of the edit. So the edit is widened to hold it.
            diff = diff._replace(
                old=place.prefix + diff.old,
                new=place.prefix + diff.new,
                placements=(place._replace(prefix=""),),
            )
            break
    placements = [
        place._replace(
            prefix=mask(place.prefix),
            context_before=mask(place.context_before),
            context_after=mask(place.context_after),
        )
        for place in diff.placements
    ]
    return diff._replace(
        path=mask(diff.path),
        moved_from=mask(diff.moved_from),
        old=mask(diff.old),
        new=mask(diff.new),
        placements=tuple(placements),
    )
