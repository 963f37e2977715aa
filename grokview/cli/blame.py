"""`grokview blame`: say which session and prompt wrote each line of a file."""

from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, progress_line, say, say_json, warn
from grokview.render.blame_text import blame_rows
from grokview.store.api import Store
from grokview.store.model.blame import BlamedLine

EXAMPLE = "shop/cart.py"


def add_arguments(parser: Parser) -> None:
    parser.value("file", "FILE", "a text file of the project")
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    with progress_line("Reading sessions") as progress:
        blame = store.blame_with_warnings(options.file, progress=progress)
    warn(blame.warnings)
    if options.json:
        say_json([_as_json(line) for line in blame.lines])
    elif blame.lines:
        say("\n".join(blame_rows(blame.lines)))


def _as_json(line: BlamedLine) -> Json:
    return {
        "line": line.line,
        "text": line.text,
        "session_id": line.session_id,
        "prompt_index": line.prompt_index,
        "abandoned": line.abandoned,
    }
