"""`grokview checkpoints`: turn them on or off, see their state, and free the disk."""

from __future__ import annotations

from argparse import SUPPRESS, Namespace
from typing import TYPE_CHECKING

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, say, say_json, tell, warn
from grokview.render.phrases import size
from grokview.store.api import Store
from grokview.store.model.errors import UsageError

if TYPE_CHECKING:
    from grokview.store.model.checkpoints import CheckpointStatus

EXAMPLE = "on"


def add_arguments(parser: Parser) -> None:
    actions = ("on", "off", "status", "prune")
    text = "install grok's hook, remove it, show size and health, or apply the limits now"
    parser.choice("action", actions, text, nargs="?", default="status")
    parser.flag("--all", "with prune: delete every checkpoint")
    parser.flag("--yes", "with --all: do it; without this, it is a preview")
    parser.json_flag()
    # Installed hooks run this if an upgrade has moved Python, so it must never change.
    parser.add_argument("--as-hook", nargs=2, help=SUPPRESS)


def run(options: Namespace, store: Store) -> None:
    if options.as_hook:
        from grokview.hook import main

        main(options.as_hook)
        return
    if options.all and options.action != "prune":
        raise UsageError("--all goes with prune: grokview checkpoints prune --all")
    is_preview = options.all and not options.yes
    freed = 0
    if options.action in ("on", "off"):
        store.switch_checkpoints(on=options.action == "on")
    elif options.action == "prune" and not is_preview:
        freed = store.prune_checkpoints(everything=options.all)
    status = store.checkpoint_status()
    if options.json:
        say_json(_as_json(status, freed))
    else:
        _say_text(options.action, status, None if is_preview else freed)
    warn(status.warnings)
    if is_preview:
        tell(f"This was a preview. Add --yes to delete all {size(status.bytes)}, for good.")


def _say_text(action: str, status: CheckpointStatus, freed: int | None) -> None:
    from grokview.render.checkpoints import headline, status_lines, terms, what_stays

    if action == "prune" and freed is not None:
        say(f"Freed {size(freed)}.")
    say(f"{headline(status)}.")
    if action == "on" and not status.problem:
        lines = terms(status)
    elif action == "off":
        lines = what_stays(status)
    else:
        lines = status_lines(status)
    say("\n".join(lines))
    if action == "status" and not status.enabled:
        tell("To let a rewind take back what commands did: grokview checkpoints on")


def _as_json(status: CheckpointStatus, freed: int) -> Json:
    from grokview.store.model.clock import rfc3339

    workspaces = [
        {
            "root": workspace.root,
            "bytes": workspace.bytes,
            "last_at": rfc3339(workspace.last_at) if workspace.last_at else None,
            "problem": workspace.problem,
        }
        for workspace in status.workspaces
    ]
    return {
        "enabled": status.enabled,
        "bytes": status.bytes,
        "workspaces": workspaces,
        "problem": status.problem,
        "warnings": status.warnings,
        "freed": freed,
        "limits": status.limits._asdict(),
        "folder": status.folder,
        "hook_file": status.hook_file,
    }
