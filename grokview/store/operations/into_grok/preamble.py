"""What the model is told ahead of the first turn. grok adds this only to a session of its own."""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.errors import describe
from grokview.store.disk.values import decode_text
from grokview.store.sources.foreign.conversation import ForeignConversation
from grokview.store.sources.grok.rules import folder_trust, project_rule_files, users_rule_files
from grokview.store.sources.grok.wrappers import USER_INFO_OPENING

_ABOUT_THE_HISTORY = (
    "Earlier turns: another coding agent ran them. Some of its tools may not exist here, and "
    "nothing that it started is still running. Call only the tools that you are given."
)
_NOT_TRUSTED = "The rules in {} are left out, since grok does not trust that folder."


class Rules(NamedTuple):
    text: str
    warnings: list[str]


def preamble_text(cwd: str, rules: str) -> str:
    lines = [
        USER_INFO_OPENING,
        f"OS Version: {sys.platform}",
        f"Shell: {os.environ.get('SHELL', '/bin/sh')}",
        f"Workspace Path: {cwd}",
        f"Today's date: {time.strftime('%Y-%m-%d')}",
        _ABOUT_THE_HISTORY,
        "</user_info>",
    ]
    if rules:
        lines += ["", "<rules>", rules, "</rules>"]
    return "\n".join(lines)


def rules_for(home: Path, conversation: ForeignConversation, told_cwd: str, cwd: str) -> Rules:
    """`cwd` has the files. It differs from `told_cwd` for a worktree."""
    is_trusted = folder_trust(home, told_cwd)
    recorded = {} if is_trusted is False else _recorded_rules(conversation)
    if is_trusted is None:  # where the other tool worked, the history has followed them already
        is_trusted = told_cwd == conversation.session.cwd
    return _gathered(home, cwd, is_trusted, recorded)


def _recorded_rules(conversation: ForeignConversation) -> dict[str, str]:
    """Return the texts by file. They are recorded before the first prompt, or with it."""
    rules: dict[str, str] = {}
    for span in conversation.layout.surviving:
        for entry in conversation.entries(span):
            rules |= entry.rules
        if span.is_prompt:
            break
    return rules


def _gathered(home: Path, cwd: str, is_trusted: bool, recorded: dict[str, str]) -> Rules:
    """Return the rules on disk, and those of the `recorded` files that are not among them."""
    warnings: list[str] = []
    of_project = project_rule_files(home, cwd)
    if of_project and not is_trusted:
        warnings.append(_NOT_TRUSTED.format(cwd))
        of_project = []
    names = {path.name for path in of_project}
    of_user = _read(users_rule_files(home), warnings)
    gone = {name: text for name, text in recorded.items() if Path(name).name not in names}
    named: dict[str, str] = {}  # by its text, since one file may go by several names
    for name, text in (gone | of_user | _read(of_project, warnings)).items():
        if text:
            named.setdefault(text, name)
    return Rules("\n\n".join(f"## From: {name}\n{text}" for text, name in named.items()), warnings)


def _read(paths: list[Path], warnings: list[str]) -> dict[str, str]:
    texts = {}
    for path in paths:
        try:
            texts[str(path)] = decode_text(path.read_bytes()).strip()
        except OSError as error:
            warnings.append(f"A file of rules is left out ({describe(error)}).")
    return texts
