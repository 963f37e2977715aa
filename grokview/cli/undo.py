"""`grokview undo`: preview or apply the undo of the last rewind or revert."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from grokview.cli.arguments import Parser
from grokview.cli.file_rows import file_json, file_line
from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.store.api import Store
from grokview.store.model.errors import RefusedError

if TYPE_CHECKING:
    from grokview.store import UndoPlan

EXAMPLE = "01a2abe3 --yes"


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.flag("--keep-changed", "leave what has changed since, and bring back the rest")
    parser.yes_flag()
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    with progress_line("Planning") as progress:
        plan = store.plan_undo(session, recover=options.yes, progress=progress)
    refusal = _refusal(plan, options.keep_changed)
    applied = options.yes and refusal is None
    warnings = list(plan.warnings)
    if applied:
        with progress_line("Undoing") as progress:
            warnings += store.undo(plan, keep_changed=options.keep_changed, progress=progress)
        if plan.obstacle:
            warnings.append(f"{plan.obstacle} That stays as it is.")
    if options.json:
        files = [file_json(file, file.choice_for("keep")) for file in plan.files]
        say_json(
            {
                "applied": applied,
                "files": files,
                "warnings": warnings,
                "kind": plan.kind,
                "before": plan.before,
                "branch": plan.branch,
                "refusal": refusal,
            }
        )
    else:
        verb = "Undid" if applied else "Undo"
        mode = f" (mode: {plan.mode})" if plan.kind == "rewind" else ""
        say(f"{verb} {plan.subject}{mode}")
        for file in plan.files:
            say(file_line(file, file.choice_for("keep"), undoing=True))
        warn(warnings)
    if options.yes and refusal:
        raise RefusedError(refusal)
    if not options.yes and not options.json:
        tell(refusal or "This was a preview. Add --yes to apply it.")


def _refusal(plan: UndoPlan, keep_changed: bool) -> str | None:
    """Return why the undo cannot be applied, and what to do instead; None if it can."""
    if plan.refusal is None and (keep_changed or plan.obstacle is None):
        return None
    advice = [plan.refusal or f"{plan.obstacle} Nothing newer is overwritten."]
    if plan.branch is not None:
        advice.append(
            f"The old branch can be a fork: grokview fork {plan.session.id} --branch {plan.branch}"
        )
    if plan.refusal is None:
        advice.append("--keep-changed brings back only what has not changed.")
    return "\n".join(advice)
