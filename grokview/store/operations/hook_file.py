"""The one file that makes grok run our hook: writing it, removing it, and its health."""

import os
from pathlib import Path
from typing import NamedTuple

from grokview.store.checkpoints.events import HOOKS, MODULE
from grokview.store.disk import writing
from grokview.store.disk.config import config_path
from grokview.store.disk.values import (
    Json,
    as_dict,
    as_dicts,
    as_str,
    decode_text,
    encode_document,
    read_object,
)
from grokview.store.model.errors import RefusedError, StoreError
from grokview.store.operations.hook_command import (
    HookCommand,
    is_throwaway_installation,
    why_hook_cannot_load,
)
from grokview.store.sources.grok.layout import OWN_HOOK_NAME

_RENEW = "`grokview checkpoints on` renews it."
_THROWAWAY = (
    "This grokview runs from a cache, as under uvx or `pipx run`, so checkpoints stop when that is "
    "cleaned. Install it with `uv tool install` or `pipx install`, and turn them on again."
)


class Health(NamedTuple):
    problem: str | None = None  # why the hook cannot run
    warning: str | None = None


def hook_path(home: Path) -> Path:
    return home / "hooks" / f"{OWN_HOOK_NAME}.json"


def is_installed(home: Path) -> bool:
    return os.path.isfile(hook_path(home))


def install(home: Path) -> None:
    path = hook_path(home)
    _require_ours(path)
    if cause := why_hook_cannot_load():
        raise StoreError(
            f"The hook would not run: {cause}. Install grokview with pipx, uv or pip, "
            "then try again."
        )
    document = _document(HookCommand.of_this_installation(home, config_path()))
    if read_object(path) != document:
        writing.make_private_directory(path.parent)
        writing.replace(path, encode_document(document))


def remove(home: Path) -> None:
    _require_ours(hook_path(home))
    hook_path(home).unlink(missing_ok=True)


def _require_ours(path: Path) -> None:
    if any(MODULE not in line for line in _lines(read_object(path) or {})):
        raise RefusedError(
            f"{path} holds a hook that is not grokview's. Move that to another file, "
            "then try again."
        )


def _document(command: HookCommand) -> Json:
    events = {}
    for hook in HOOKS:
        group: Json = {"matcher": hook.matcher} if hook.matcher else {}
        group["hooks"] = [{"type": "command", "command": command.line, "timeout": hook.timeout}]
        events[hook.event] = [group]
    return {"hooks": events}


def _lines(document: Json) -> list[str]:
    """Return the command of each hook in a file. One that calls a URL gives ""."""
    events = as_dict(document.get("hooks")).values()
    groups = [group for event in events for group in as_dicts(event)]
    return [
        as_str(hook.get("command")) for group in groups for hook in as_dicts(group.get("hooks"))
    ]


def health(home: Path) -> Health:
    """Tell whether the installed hook can run. Nothing that the file names is started."""
    path = hook_path(home)
    document = read_object(path) or {}
    lines = _lines(document)
    command = HookCommand.parse(lines[0]) if lines else None
    if command is None:
        return Health(f"{path} is damaged, or was changed by hand. {_RENEW}")
    if os.path.realpath(command.home) != os.path.realpath(home):
        return Health(f"The hook stores its checkpoints in another home, {command.home}. {_RENEW}")
    if _is_disabled(home):
        return Health("The hook is switched off in grok. Switch it on again with grok's /hooks.")
    found = _health_of_programs(command, HookCommand.of_this_installation(home, config_path()))
    if not any(found) and document != _document(command):
        return Health(warning=f"The hook is from another version, or was changed. {_RENEW}")
    return found


def _is_disabled(home: Path) -> bool:
    try:
        names = decode_text((home / "disabled-hooks").read_bytes()).split()
    except OSError:
        return False
    return any(name.startswith(f"global/{OWN_HOOK_NAME}:") for name in names)


def _health_of_programs(installed: HookCommand, ours: HookCommand) -> Health:
    if not os.access(installed.python, os.X_OK):
        if ours.launcher and _is_same_file(installed.launcher, ours.launcher):
            return Health(warning=f"The hook is slow, since {installed.python} is gone. {_RENEW}")
        return Health(f"The hook cannot run: {installed.python} is gone. {_RENEW}")
    if os.path.dirname(installed.python) == os.path.dirname(ours.python):
        if cause := why_hook_cannot_load():
            return Health(f"The hook cannot run: {cause}. Install grokview again.")
        return Health(warning=_THROWAWAY if is_throwaway_installation() else None)
    if installed.launcher and not os.access(installed.launcher, os.X_OK):
        return Health(f"The hook cannot run: {installed.launcher} is gone. {_RENEW}")
    return Health(warning=f"The hook runs another grokview, that of {installed.python}. {_RENEW}")


def _is_same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)
