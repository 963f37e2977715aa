import os
import sys
from argparse import Namespace
from pathlib import Path

from grokview.cli.output import progress_line, tell, warn
from grokview.render.export import exported
from grokview.store.browser import Browser
from grokview.store.disk import writing
from grokview.store.errors import StoreError
from grokview.store.timeline.conversation import Conversation


def run(options: Namespace, store: Browser) -> None:
    session = store.find(options.session)
    name = "" if options.output in (None, "-") else options.output
    file_format = options.format or ("html" if name.lower().endswith((".html", ".htm")) else "md")
    with progress_line("Reading") as progress:
        conversation = Conversation.read(session, store.places, progress)
    with progress_line("Exporting", bool(name) or not sys.stdout.isatty()) as progress:
        blocks = exported(conversation, file_format, progress)
        if not name:
            sys.stdout.buffer.writelines(blocks)
        elif os.path.exists(name) and not os.path.isfile(name):  # a pipe or a device
            with open(name, "wb") as file:
                file.writelines(blocks)
        else:
            try:
                writing.replace(Path(os.path.realpath(name)), blocks)
            except OSError as error:
                raise StoreError(
                    f"Cannot write {name}: {error.strerror}. Try another -o."
                ) from None
    warn(conversation.warnings())
    if name:
        tell(f"Wrote {name}.")
