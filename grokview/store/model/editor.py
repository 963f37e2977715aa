"""The command that opens a file in the user's editor."""

import os
import shlex

from grokview.store.model.errors import StoreError

# These take `file:line`. Most others take `+line file`, as vi does.
_TAKE_A_SUFFIX = ("hx", "helix", "subl", "sublime_text", "zed", "zeditor")
_TAKE_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_TAKE_A_LINE_FLAG = ("idea", "pycharm", "goland", "webstorm", "clion", "kate", "mate")


def editor_command(path: str, line: int | None = None) -> list[str]:
    """Return the command line of `$VISUAL` or `$EDITOR` for a file, at a line if one is given."""
    editor = _chosen_editor()
    path = os.path.abspath(path)  # so that no name passes for an option
    if line is None:
        return [*editor, path]
    name = os.path.basename(editor[0])
    if name in _TAKE_A_SUFFIX:
        return [*editor, f"{path}:{line}"]
    if name in _TAKE_GOTO:
        return [*editor, "--goto", f"{path}:{line}"]
    if name in _TAKE_A_LINE_FLAG:
        return [*editor, "--line", str(line), path]
    return [*editor, f"+{line}", path]


def _chosen_editor() -> list[str]:
    for variable in ("VISUAL", "EDITOR"):
        try:
            words = shlex.split(os.environ.get(variable, ""))
        except ValueError as error:
            raise StoreError(f"${variable} cannot be read: {error}. Put it right.") from error
        if words:
            return [os.path.expanduser(words[0]), *words[1:]]
    raise StoreError("No editor is set. Set $EDITOR, say to nano, and start grokview again.")
