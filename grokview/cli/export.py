"""`grokview export`: write a conversation as Markdown or HTML."""

import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.cli.arguments import Parser
from grokview.cli.output import progress_line, tell, warn
from grokview.store.api import Store

if TYPE_CHECKING:
    from grokview.export.secrets.redactor import Redactor

EXAMPLE = "01a2abe3 --redact -o cart.html"

_MOST_KINDS_TOLD = 12


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.choice("--format", ("md", "html"), "default: by FILE's ending, else md")
    parser.value("-o --output", "FILE", "default: standard output")
    parser.flag("--redact", "mask keys, tokens, passwords and your home directory")
    parser.prompts("only these prompts")
    parser.flag("--brief", "only prompts and replies")


def run(options: Namespace, store: Store) -> None:
    from grokview.export.document import Extent, check_extent, exported, format_of, redactor_for

    session = store.find(options.session)
    name = "" if options.output in (None, "-") else options.output
    file_format = options.format or format_of(name)
    extent = Extent(options.prompts, options.brief)
    with progress_line("Reading") as progress:
        conversation = store.conversation(session, progress=progress)
    check_extent(conversation, extent)
    redactor = None
    if options.redact:
        with progress_line("Looking for secrets") as progress:
            redactor = redactor_for(store, [conversation], progress)

    prints_to_terminal = not name and sys.stdout.isatty()
    with progress_line("Exporting", wanted=not prints_to_terminal) as progress:
        blocks = exported(store, conversation, file_format, progress, extent, redactor)
        if name:
            store.write_export(Path(name), blocks)
        else:
            sys.stdout.buffer.writelines(blocks)
    warn(conversation.warnings())
    if name:
        tell(f"Wrote {name}.")
    if redactor:
        tell(_what_was_masked(redactor))
    elif name or sys.stderr.isatty():
        tell("Nothing was masked. Before you share it, export it with --redact.")


def _what_was_masked(redactor: "Redactor") -> str:
    kinds = Counter(secret.kind for secret in redactor.secrets)
    told = [kind if count == 1 else f"{kind} ({count})" for kind, count in kinds.items()]
    if len(told) > _MOST_KINDS_TOLD:
        told[_MOST_KINDS_TOLD:] = [f"and {len(told) - _MOST_KINDS_TOLD} more"]
    listed = ", ".join(told) or "nothing"
    return f"Masked: {listed}. No list is complete, so read it before you share it."
