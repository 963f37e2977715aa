"""`grokview revert`: preview or apply the taking out of some prompts' changes."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grokview.cli.arguments import Parser
from grokview.cli.file_rows import (
    command_warnings,
    file_json,
    file_line,
    prompt_lines,
    undecided_error,
)
from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render.safe import safe_line
from grokview.store.api import Store
from grokview.store.model.changes import Choice, FileChange
from grokview.store.model.errors import RefusedError

if TYPE_CHECKING:
    from grokview.store import RevertPlan

EXAMPLE = "01a2abe3 --prompts 3 --path shop/cart.py --yes"


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.prompts("whose changes come out", required=True)
    parser.paths()
    parser.on_conflict_flag()
    parser.yes_flag()
    parser.json_flag()


@dataclass(kw_only=True)
class _Report:
    """A plan, what the flags chose for it, and what came of it."""

    plan: RevertPlan
    choices: dict[str, Choice]
    warnings: list[str]
    applied: bool = False

    @property
    def sentence(self) -> str | None:
        return self.plan.sentence(self.choices) if self.applied else None


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    with progress_line("Planning") as progress:
        plan = store.plan_revert(
            session, options.prompts, paths=options.paths, recover=options.yes, progress=progress
        )
    choices = plan.choices(options.on_conflict or "merge")
    warnings = [*plan.warnings, *command_warnings(plan.commands)]
    report = _Report(plan=plan, choices=choices, warnings=warnings)
    conflicts = [file for file in plan.files if file.reason]
    undecided = [] if options.on_conflict else [file.path for file in conflicts]
    if options.on_conflict:
        report.warnings += _effects_on_conflicts(conflicts, choices)
    show = _say_json if options.json else _say_text
    if options.yes:
        try:
            _apply(report, undecided, store)
        except RefusedError:
            show(report)
            raise
    elif plan.refusal:
        report.warnings.append(plan.refusal)
    show(report)
    if (plan.files or plan.folders) and not options.json and not options.yes and not plan.refusal:
        flags = "--yes --on-conflict merge" if undecided else "--yes"
        tell(f"This was a preview. Add {flags} to apply it.")


def _effects_on_conflicts(conflicts: list[FileChange], choices: dict[str, Choice]) -> list[str]:
    effects = [
        f"Overwriting {file.path} loses {file.later_work}."
        for file in conflicts
        if choices[file.path] == "overwrite" and file.later_work
    ]
    if kept := [file.path for file in conflicts if choices[file.path] == "keep"]:
        effects.append(f"Left as they are: {', '.join(kept)}.")
    return effects


def _apply(report: _Report, undecided: list[str], store: Store) -> None:
    if undecided and not report.plan.refusal:
        raise undecided_error(undecided)
    with progress_line("Reverting") as progress:
        report.warnings += store.revert(report.plan, report.choices, progress=progress)
    report.applied = True


def _say_json(report: _Report) -> None:
    plan = report.plan
    files = [
        file_json(file, report.choices[file.path]) | {"later_work": file.later_work or None}
        for file in plan.files
    ]
    say_json(
        {
            "applied": report.applied,
            "files": files,
            "warnings": report.warnings,
            "first": plan.first,
            "last": plan.last,
            "folders": plan.folders,
            "commands": plan.commands,
            "refusal": plan.refusal,
            "sentence": report.sentence,
        }
    )


def _say_text(report: _Report) -> None:
    plan = report.plan
    verb = "Reverted" if report.sentence else "Revert"
    say(f"{verb} {safe_line(plan.subject)}")
    for line in prompt_lines(plan.prompts, plan.first):
        say(line)
    if plan.folders:
        say(f"Folders: {safe_line(', '.join(plan.folders))}")
    if plan.files:
        say("Files:")
    elif not plan.folders:
        say("Nothing to revert.")
    for file in plan.files:
        choice = report.choices[file.path]
        say(file_line(file, choice))
        if file.reason and file.later_work and choice == "keep" and "overwrite" in file.states:
            say(f"      overwrite would lose {file.later_work}")
    if report.sentence:
        say(f"grok has not been told. To tell it, paste this:\n  {report.sentence}")
    warn(report.warnings)
    if report.sentence:
        tell(f"To take it back: grokview undo {plan.session.id} --yes")
