import sys
from argparse import Namespace

from grokview.cli.output import progress_line, tell, warn
from grokview.render.export import exported
from grokview.store.api import Store


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    name = "" if options.output in (None, "-") else options.output
    file_format = options.format or ("html" if name.lower().endswith((".html", ".htm")) else "md")
    with progress_line("Reading") as progress:
        conversation = store.conversation(session, progress=progress)
    with progress_line("Exporting", bool(name) or not sys.stdout.isatty()) as progress:
        blocks = exported(store, conversation, file_format, progress)
        if name:
            store.write_export(session, blocks, file_format, name)
        else:
            sys.stdout.buffer.writelines(blocks)
    warn(conversation.warnings())
    if name:
        tell(f"Wrote {name}.")
