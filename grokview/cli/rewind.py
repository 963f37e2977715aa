"""`grokview rewind`: preview or apply a rewind."""

from __future__ import annotations

import os
from argparse import Namespace
from dataclasses import dataclass
from textwrap import indent
from typing import TYPE_CHECKING

from grokview.cli.arguments import Parser
from grokview.cli.file_rows import (
    LONGEST_COMMAND,
    command_warnings,
    file_json,
    file_line,
    other_json,
    other_line,
    prompt_lines,
    undecided_error,
)
from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render.phrases import count
from grokview.render.safe import safe_line
from grokview.store.api import Store
from grokview.store.model.changes import Choice, FileChange, OtherChange, warnings_given
from grokview.store.model.errors import RefusedError, UsageError

if TYPE_CHECKING:
    from grokview.store import RewindPlan

EXAMPLE = "01a2abe3 --before 4 --yes"

_MOST_FILES = 200
_MOST_OTHERS = 100


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.number("--before", "N", "keep prompts 0 to N-1", required=True)
    modes = ("all", "conversation", "files")
    parser.choice("--mode", modes, "what goes back (default: all)", default="all")
    parser.on_conflict_flag()
    text = "put back a file that also changed; repeat it for more"
    parser.value("--also", "PATH", text, action="append", default=[])
    parser.yes_flag()
    parser.json_flag()


@dataclass(kw_only=True)
class _Report:
    """A plan, what the flags chose for it, and what came of it."""

    plan: RewindPlan
    choices: dict[str, Choice]
    also: list[str]  # the paths of those of the plan's `others` that go back too
    undecided: list[str]  # the paths of the conflicts for which no flag chose
    warnings: list[str]
    applied: bool = False


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    with progress_line("Planning") as progress:
        plan = store.plan_rewind(
            session, options.before, options.mode, recover=options.yes, progress=progress
        )
    report = _choose(plan, options.on_conflict, options.also)
    show = _say_json if options.json else _say_text
    if options.yes:
        try:
            _apply(report, store)
        except RefusedError:
            show(report)
            raise
    elif plan.refusal:
        report.warnings.append(plan.refusal)
    show(report)
    if not options.json and plan.uncovered_commands and not store.has_checkpoints_on():
        tell("So that later rewinds take back what commands do: grokview checkpoints on")
    if not options.json and not options.yes and not plan.refusal:
        flags = "--yes --on-conflict merge" if report.undecided else "--yes"
        tell(f"This was a preview. Add {flags} to apply it.")


def _choose(plan: RewindPlan, on_conflict: Choice | None, typed_paths: list[str]) -> _Report:
    """Work out what `--on-conflict` and `--also` mean for each file."""
    named = [_named(plan, path) for path in typed_paths]
    choices = plan.choices(on_conflict or "merge")
    also = []
    for file in named:
        if isinstance(file, OtherChange):
            also.append(file.path)
        else:
            choices[file.path] = "earlier" if file.earlier_source else "overwrite"
    conflicts = [file.path for file in plan.files if file.reason and file not in named]
    kept = [path for path in conflicts if choices[path] == "keep"]
    warnings = list(warnings_given(plan.warnings, plan.files, choices))
    if on_conflict and kept:
        warnings.append(f"Left as they are: {', '.join(kept)}.")
    undecided = [] if on_conflict else conflicts
    return _Report(plan=plan, choices=choices, also=also, undecided=undecided, warnings=warnings)


def _apply(report: _Report, store: Store) -> None:
    plan = report.plan
    if report.undecided and not plan.refusal:
        raise undecided_error(report.undecided)
    with progress_line("Rewinding") as progress:
        report.warnings += store.rewind(plan, report.choices, also=report.also, progress=progress)
    report.applied = True


def _named(plan: RewindPlan, typed: str) -> FileChange | OtherChange:
    """Find the file that `--also` names: as the preview lists it, or from the current directory."""
    listed: list[FileChange | OtherChange] = [*plan.others, *plan.files]
    directory, name = os.path.split(os.path.abspath(os.path.expanduser(typed)))
    real_path = os.path.join(os.path.realpath(directory), name)
    found = [file for file in listed if file.path == os.path.normpath(typed)]
    found += [file for file in listed if file.real_path == real_path]
    if not found:
        raise UsageError(
            f'{typed} is not under "Also changed since". Leave out --also and --yes to see what is.'
        )
    file = found[0]
    if found[-1].path != file.path:
        raise UsageError(f"{typed} may mean {file.path} or {found[-1].path}. Give its whole path.")
    if isinstance(file, OtherChange) and not file.restorable:
        raise UsageError(f"Neither a snapshot nor git has an earlier {file.path}. Leave it out.")
    if isinstance(file, FileChange) and not (file.offer or file.earlier_source):
        raise UsageError(f"grok edited {file.path}, so it is part of the rewind. Leave it out.")
    return file


def _say_json(report: _Report) -> None:
    plan = report.plan
    say_json(
        {
            "applied": report.applied,
            "before": plan.before,
            "mode": plan.mode,
            "warnings": report.warnings + _lasting_effects(report),
            "files": [file_json(file, report.choices[file.path]) for file in plan.files],
            "others": [other_json(other, other.path in report.also) for other in plan.others],
            "prompt": plan.prompt,
            "commands": plan.commands,
            "uncovered": plan.uncovered,
            "state": plan.state,
            "refusal": plan.refusal,
        }
    )


def _lasting_effects(report: _Report) -> list[str]:
    """Return warnings of what the rewind leaves, for a program that shows only the warnings."""
    effects = command_warnings(report.plan.uncovered_commands)
    left = len(report.plan.others) - len(set(report.also))
    if left:
        effects.append(f"Also changed since, and left alone: {count(left, 'file')}. See `others`.")
    return effects


def _say_text(report: _Report) -> None:
    plan = report.plan
    drops_prompts = plan.mode != "files"
    verb = "Rewound" if report.applied else "Rewind"
    say(f"{verb} to before #{plan.before} (mode: {plan.mode})")
    if drops_prompts:
        _say_prompts(report)
    if plan.state:
        lead = "Also went back" if report.applied else "Also goes back"
        say(f"{lead}: {', '.join(plan.state)}")
    _say_files(report)
    _say_commands(plan)
    if report.applied and drops_prompts:
        say(f"Prompt #{plan.before} was:\n{indent(plan.prompt, '  ')}")
    warn(report.warnings)
    if report.applied and (drops_prompts or plan.files or report.also):
        tell(f"To take it back: grokview undo {plan.session.id} --yes")


def _say_commands(plan: RewindPlan) -> None:
    uncovered = set(plan.uncovered_commands)
    covered = [command for command in plan.commands if command not in uncovered]
    for heading, commands in (
        ("Commands that ran, whose effects outside these files stay:", covered),
        ("Commands that ran, whose effects stay:", plan.uncovered_commands),
    ):
        if commands:
            say(heading)
        for command in commands:
            say(f"  $ {safe_line(command, LONGEST_COMMAND)}")


def _say_prompts(report: _Report) -> None:
    say("Prompts that went:" if report.applied else "Prompts that go:")
    for line in prompt_lines(report.plan.prompts, report.plan.before):
        say(line)


def _say_files(report: _Report) -> None:
    plan = report.plan
    if plan.mode != "conversation":
        say("Files:" if plan.files else "No edit of grok's to take back.")
    for number, file in enumerate(plan.files):
        if number < _MOST_FILES or file.reason:
            say(file_line(file, report.choices[file.path]))
    if unlisted := sum(1 for file in plan.files[_MOST_FILES:] if not file.reason):
        say(f"  and {unlisted:,} more with no conflict: --json lists all")
    if plan.others:
        say("Also changed since, with no record of who did it:")
    for number, other in enumerate(plan.others):
        is_taken = other.path in report.also
        if number < _MOST_OTHERS or is_taken:
            say(other_line(other, is_taken))
    if len(plan.others) > _MOST_OTHERS:
        say(f"  and more: --json lists all {len(plan.others):,}")
