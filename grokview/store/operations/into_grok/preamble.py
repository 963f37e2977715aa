"""What the model is told ahead of the first turn. grok adds this only to a session of its own."""

import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.paths import find_checkout, is_within
from grokview.store.disk.values import decode_text
from grokview.store.sources.grok.wrappers import USER_INFO_OPENING

_RULE_FILES = ("Agents.md", "Claude.md", "CLAUDE.md", "AGENT.md", "AGENTS.md")  # in grok's order
_PROJECT_RULES = (*_RULE_FILES, ".claude/CLAUDE.md", ".grok/rules/*.md", ".claude/rules/*.md")
_HOME_RULES = (*_RULE_FILES, "rules/*.md")
_WRAPPER_LINE = re.compile(
    r"(?m)^(?:</?(?:INSTRUCTIONS|user_instructions|system-reminder)>|# AGENTS.md instructions.*)$"
)
_ABOUT_THE_HISTORY = (
    "Earlier turns: another coding agent ran them. Some of its tools may not exist here, and "
    "nothing that it started is still running. Call only the tools that you are given."
)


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


def rules(grok_home: Path, cwd: str, recorded: list[str]) -> str:
    """Return the rules to follow. If the project has none on disk, the `recorded` ones stand in."""
    top = find_checkout(cwd) or cwd
    from_the_top = [*reversed(Path(cwd).parents), Path(cwd)]
    of_project = [
        path
        for directory in from_the_top
        if is_within(str(directory), top)
        for path in _matching(directory, _PROJECT_RULES)
        # A link in somebody's repository must not send a private file to the model.
        if is_within(os.path.realpath(path), os.path.realpath(top))
    ]
    texts = _read(_matching(grok_home, _HOME_RULES)) + (_read(of_project) or recorded)
    return "\n\n".join(texts)


def without_wrapper(recorded: str) -> str:
    """Return recorded rules without the lines that the other tool put around them."""
    return _WRAPPER_LINE.sub("", recorded).strip()


def _matching(directory: Path, patterns: tuple[str, ...]) -> Iterator[Path]:
    for pattern in patterns:
        yield from filter(os.path.isfile, sorted(directory.glob(pattern)))


def _read(paths: Iterator[Path] | list[Path]) -> list[str]:
    """Return each text once, under the name of its file."""
    named: dict[str, Path] = {}
    for path in paths:
        if text := decode_text(path.read_bytes()).strip():
            named.setdefault(text, path)
    return [f"## From: {path}\n{text}" for text, path in named.items()]
