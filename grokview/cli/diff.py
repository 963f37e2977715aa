"""`grokview diff`: print what prompts changed, or how two attempts differ."""

import os
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, progress_line, say, say_json, tell, warn
from grokview.render.safe import safe
from grokview.store.api import Store

if TYPE_CHECKING:
    from grokview.store.model.diffs import Changes, FileDiff

EXAMPLE = "01a2abe3 --prompts 3..5 | delta"

_COLOURS = {"header": "1", "place": "36", "removed": "31", "added": "32"}
_WIDEST_NAME = 60


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.prompts("only these prompts")
    parser.value("--against", "SESSION", "compare: from the first session's files to this one's")
    parser.paths()
    parser.flag("--stat", "print each file's count of lines, not the patch")
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    against = None if options.against is None else store.find(options.against)
    with progress_line("Reading") as progress:
        changes = store.diff(
            session, options.prompts, against=against, paths=options.paths, progress=progress
        )
    if options.json:
        say_json(_as_json(changes))
        return
    if options.stat:
        _print_stat(changes)
    else:
        _print_patch(changes)
    warn(changes.warnings)
    if not changes.files and options.paths:
        tell(f"No changes there. A path starts at the session's directory, {session.cwd}.")
    elif not changes.files:
        tell("No changes.")


def _as_json(changes: "Changes") -> Json:
    return {
        "files": [_file_json(file) for file in changes.files],
        "by_others": [_file_json(file) for file in changes.by_others],
        "warnings": list(changes.warnings),
    }


def _file_json(file: "FileDiff") -> Json:
    return {
        "path": file.path,
        "status": file.status,
        "added": file.added,
        "removed": file.removed,
        "mixed": file.mixed,
        "old_path": file.old_path,
        "binary": file.is_binary,
        "known": file.is_known,
    }


def _print_stat(changes: "Changes") -> None:
    from grokview.render.phrases import count

    if not changes.files:
        return
    names = [_name(file) for file in changes.files]
    width = min(_WIDEST_NAME, max(map(len, names)))
    for file, name in zip(changes.files, names, strict=True):
        notes = [f"+{file.added} -{file.removed}"]
        if file.is_binary:
            notes = ["binary"]
        if not file.is_known:
            notes.append("contents unknown")
        if file.mixed:
            notes.append("mixed")
        say(f"{file.status:<8}  {name:<{width}}  {', '.join(notes)}")
    stat = changes.stat
    say(f"{count(stat.files, 'file')}, +{stat.added} -{stat.removed}")


def _name(file: "FileDiff") -> str:
    name = file.path if file.old_path is None else f"{file.old_path} → {file.path}"
    return safe(name).replace("\n", "␊").replace("\t", "␉")


def _print_patch(changes: "Changes") -> None:
    from grokview.store.model.patch import omissions, patch_lines

    if sys.stdout.isatty():
        is_coloured = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        for kind, data in patch_lines(changes, with_binary=False):
            text = safe(data.decode(errors="replace").removesuffix("\n"))
            colour = _COLOURS.get(kind) if is_coloured else None
            print(f"\x1b[{colour}m{text}\x1b[m" if colour else text)
    else:
        sys.stdout.buffer.writelines(line.data for line in patch_lines(changes))
    sys.stdout.flush()  # so that the warnings come last
    warn(omissions(changes))
