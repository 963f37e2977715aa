from argparse import Namespace
from collections.abc import Mapping
from textwrap import indent

from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render.phrases import count
from grokview.render.safe import safe_line
from grokview.store.browser import Browser
from grokview.store.disk.values import Json
from grokview.store.errors import RefusedError
from grokview.store.travel.changes import Choice, FileChange
from grokview.store.travel.rewind import RewindPlan, recover_session

_MOST_LISTED = 10


def run(options: Namespace, store: Browser) -> None:
    session = store.find(options.session)
    if options.yes:
        warn(recover_session(store.places, session))
    with progress_line("Planning") as progress:
        plan = store.plan_rewind(session, options.before, options.mode, progress=progress)
    choices = plan.choices(options.on_conflict or "merge")
    conflicts = [file for file in plan.files if file.reason]
    warnings = list(plan.warnings)
    if options.on_conflict and (left := [f.path for f in conflicts if choices[f.path] == "keep"]):
        warnings.append(f"Left as they are: {', '.join(left)}.")
    applied = False
    try:
        if options.yes and conflicts and not options.on_conflict and not plan.refusal:
            raise RefusedError(
                f"Found {count(len(conflicts), 'conflicting file')}, so nothing was written. "
                "Choose --on-conflict keep, merge or overwrite."
            )
        if options.yes:
            with progress_line("Rewinding") as progress:
                warnings += store.rewind(plan, choices, progress=progress)
            applied = True
        elif plan.refusal:
            warnings.append(plan.refusal)
    except RefusedError:
        _report(plan, choices, warnings, applied, options.json)
        raise
    _report(plan, choices, warnings, applied, options.json)
    if not options.json and not options.yes and not plan.refusal:
        policy = " --on-conflict merge" * bool(conflicts and not options.on_conflict)
        tell(f"This was a preview. Add --yes{policy} to apply it.")


def file_json(file: FileChange, choice: Choice) -> Json:
    action = file.action(choice)
    return {"path": file.path, "status": file.status, "reason": file.reason, "action": action}


def file_line(file: FileChange, choice: Choice) -> str:
    mark, reason = ("!", f"  ({file.reason})") if file.reason else ("✓", "")
    return f"  {mark} {file.action(choice):<9} {safe_line(file.path)}{reason}"


def _report(
    plan: RewindPlan, choices: Mapping[str, Choice], warnings: list[str], applied: bool, json: bool
) -> None:
    if json:
        say_json(
            {
                "applied": applied,
                "before": plan.before,
                "mode": plan.mode,
                "warnings": warnings + _lasting_effects(plan),
                "files": [file_json(file, choices[file.path]) for file in plan.files],
                "prompt": plan.prompt,
                "commands": plan.commands,
                "refusal": plan.refusal,
            }
        )
        return
    say(f"{'Rewound' if applied else 'Rewind'} to before #{plan.before} (mode: {plan.mode})")
    if plan.mode != "files":
        say(f"Prompts that {'went' if applied else 'go'}:")
        _say_some([f"#{n} {text}" for n, text in enumerate(plan.prompts, plan.before)])
    if plan.mode != "conversation":
        say("Files:" if plan.files else "No file changes.")
    for file in plan.files:
        say(file_line(file, choices[file.path]))
    if plan.commands:
        say("Commands that ran, whose effects stay:")
        _say_some([safe_line(command, 200) for command in plan.commands])
    if applied and plan.mode != "files":
        say(f"Prompt #{plan.before} was:\n{indent(plan.prompt, '  ')}")
    warn(warnings)
    if applied and (plan.files or plan.mode != "files"):
        tell(f"To take it back: grokview undo {plan.session.id} --yes")


def _lasting_effects(plan: RewindPlan) -> list[str]:
    listed = "; ".join(safe_line(command, 200) for command in plan.commands[:_MOST_LISTED])
    ran = f"Ran {count(len(plan.commands), 'command')} whose effects stay: {listed}"
    return [ran] if plan.commands else []


def _say_some(lines: list[str]) -> None:
    for line in lines[:_MOST_LISTED]:
        say(f"  {line}")
    if len(lines) > _MOST_LISTED:
        say(f"  and {len(lines) - _MOST_LISTED:,} more")
