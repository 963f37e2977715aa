"""`grokview export`: write a conversation as Markdown or HTML."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from grokview.cli.arguments import Parser
from grokview.cli.output import progress_line, tell, warn
from grokview.store.api import Store

if TYPE_CHECKING:
    from grokview.render.export import ExportFormat

EXAMPLE = "01a2abe3 -o cart.html"


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.choice("--format", ("md", "html"), "default: by FILE's ending, else md")
    parser.value("-o --output", "FILE", "default: standard output")


def run(options: Namespace, store: Store) -> None:
    from grokview.render.export import exported

    session = store.find(options.session)
    name = "" if options.output in (None, "-") else options.output
    file_format = options.format or _format_of(name)
    with progress_line("Reading") as progress:
        conversation = store.conversation(session, progress=progress)
    prints_to_terminal = not name and sys.stdout.isatty()
    with progress_line("Exporting", wanted=not prints_to_terminal) as progress:
        blocks = exported(store, conversation, file_format, progress)
        if name:
            store.write_export(session, blocks, file_format, name)
        else:
            sys.stdout.buffer.writelines(blocks)
    warn(conversation.warnings())
    if name:
        tell(f"Wrote {name}.")


def _format_of(file_name: str) -> "ExportFormat":
    return "html" if file_name.lower().endswith((".html", ".htm")) else "md"
