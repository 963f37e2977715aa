import os
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import indent

from grokview.cli.output import Json, progress_line, say, say_json, tell, warn
from grokview.render.phrases import count
from grokview.render.safe import safe_line
from grokview.store import RewindPlan
from grokview.store.api import Store
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.errors import RefusedError, UsageError

_MOST_LISTED = 10
_MOST_OTHERS = 100


@dataclass
class _Report:
    plan: RewindPlan
    choices: Mapping[str, Choice]
    also: list[str]
    warnings: list[str]
    applied: bool = False


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    with progress_line("Planning") as progress:
        plan = store.plan_rewind(
            session, options.before, options.mode, recover=options.yes, progress=progress
        )
    named = [_named(plan, path) for path in options.also]
    also = [file.path for file in named if isinstance(file, OtherChange)]
    choices = plan.choices(options.on_conflict or "merge")
    choices |= {file.path: "overwrite" for file in named if isinstance(file, FileChange)}
    conflicts = [file for file in plan.files if file.reason and file not in named]
    report = _Report(plan, choices, also, list(plan.warnings))
    if options.on_conflict and (left := [f.path for f in conflicts if choices[f.path] == "keep"]):
        report.warnings.append(f"Left as they are: {', '.join(left)}.")
    show = _say_json if options.json else _say_text
    try:
        if options.yes and conflicts and not options.on_conflict and not plan.refusal:
            raise RefusedError(
                f"Found {count(len(conflicts), 'conflicting file')}, so nothing was written. "
                "Choose --on-conflict keep, merge or overwrite."
            )
        if options.yes:
            with progress_line("Rewinding") as progress:
                report.warnings += store.rewind(plan, choices, also=also, progress=progress)
            report.applied = True
        elif plan.refusal:
            report.warnings.append(plan.refusal)
    except RefusedError:
        show(report)
        raise
    show(report)
    if not options.json and not options.yes and not plan.refusal:
        policy = " --on-conflict merge" if conflicts and not options.on_conflict else ""
        tell(f"This was a preview. Add --yes{policy} to apply it.")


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
    if isinstance(file, FileChange) and not file.offer:
        raise UsageError(f"grok edited {file.path}, so it is part of the rewind. Leave it out.")
    return file


def file_json(file: FileChange, choice: Choice) -> Json:
    return {
        "path": file.path,
        "status": file.status,
        "reason": file.reason,
        "action": file.action(choice),
        "hint": file.hint or None,
        "source": file.offer or None,
    }


def file_line(file: FileChange, choice: Choice) -> str:
    if not file.reason:
        return f"  ✓ {file.action(choice):<9} {safe_line(file.path)}"
    remarks = _remarks(file.reason, file.hint, file.offer, choice != "keep")
    return f"  ! {file.action(choice):<9} {safe_line(file.path)}  ({remarks})"


def _other_json(other: OtherChange, is_taken: bool) -> Json:
    return {
        "path": other.path,
        "restorable": other.restorable,
        "vanished": other.has_vanished,
        "source": other.source,
        "hint": other.hint or None,
        "action": "restore" if is_taken else "keep",
    }


def _other_line(other: OtherChange, is_taken: bool) -> str:
    what = "vanished" if other.has_vanished else "changed" if other.restorable else "new or changed"
    action = "restore" if is_taken else "keep"
    remarks = _remarks(what, other.hint, other.source, is_taken)
    return f"  ? {action:<9} {safe_line(other.path)}  ({remarks})"


def _remarks(what: str, hint: str, source: str | None, is_taken: bool) -> str:
    remarks = [what]
    if hint:
        remarks.append(f"probably `{safe_line(hint, 60)}`")
    if source:
        remarks.append(f"from {source}" if is_taken else f"--also takes it from {source}")
    return "; ".join(remarks)


def _say_json(report: _Report) -> None:
    plan = report.plan
    say_json(
        {
            "applied": report.applied,
            "before": plan.before,
            "mode": plan.mode,
            "warnings": report.warnings + _lasting_effects(report),
            "files": [file_json(file, report.choices[file.path]) for file in plan.files],
            "others": [_other_json(other, other.path in report.also) for other in plan.others],
            "prompt": plan.prompt,
            "commands": plan.commands,
            "refusal": plan.refusal,
        }
    )


def _say_text(report: _Report) -> None:
    plan = report.plan
    applied = report.applied
    say(f"{'Rewound' if applied else 'Rewind'} to before #{plan.before} (mode: {plan.mode})")
    if plan.mode != "files":
        say(f"Prompts that {'went' if applied else 'go'}:")
        _say_some([f"#{n} {text}" for n, text in enumerate(plan.prompts, plan.before)])
    if plan.mode != "conversation":
        say("Files:" if plan.files else "No edit of grok's to take back.")
    for file in plan.files:
        say(file_line(file, report.choices[file.path]))
    if plan.others:
        say("Also changed since, with no record of who did it:")
    for number, other in enumerate(plan.others):
        if number < _MOST_OTHERS or other.path in report.also:
            say(_other_line(other, other.path in report.also))
    if len(plan.others) > _MOST_OTHERS:
        say(f"  and more: --json lists all {len(plan.others):,}")
    if plan.commands:
        say("Commands that ran, whose effects stay:")
    for command in plan.commands:
        say(f"  $ {safe_line(command, 200)}")
    if applied and plan.mode != "files":
        say(f"Prompt #{plan.before} was:\n{indent(plan.prompt, '  ')}")
    warn(report.warnings)
    if applied and (plan.files or report.also or plan.mode != "files"):
        tell(f"To take it back: grokview undo {plan.session.id} --yes")


def _lasting_effects(report: _Report) -> list[str]:
    """For a program that shows its user nothing but the warnings."""
    commands = report.plan.commands
    effects = []
    if commands:
        listed = "; ".join(safe_line(command, 200) for command in commands[:_MOST_LISTED])
        effects.append(f"Ran {count(len(commands), 'command')} whose effects stay: {listed}")
    if left := len(report.plan.others) - len(set(report.also)):
        effects.append(f"Also changed since, and left alone: {count(left, 'file')}. See `others`.")
    return effects


def _say_some(lines: list[str]) -> None:
    for line in lines[:_MOST_LISTED]:
        say(f"  {line}")
    if len(lines) > _MOST_LISTED:
        say(f"  and {len(lines) - _MOST_LISTED:,} more")
