from argparse import Namespace

from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.cli.rewind import file_json, file_line
from grokview.store import UndoPlan
from grokview.store.api import Store
from grokview.store.model.errors import RefusedError


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    with progress_line("Planning") as progress:
        plan = store.plan_undo(session, recover=options.yes, progress=progress)
    refusal = _refusal(plan, options.keep_changed)
    applied = options.yes and refusal is None
    warnings = [*plan.warnings]
    if applied:
        with progress_line("Undoing") as progress:
            warnings += store.undo(plan, keep_changed=options.keep_changed, progress=progress)
        warnings += [f"{plan.obstacle} That stays as it is."] if plan.obstacle else []
    if options.json:
        files = [file_json(file, file.choice_for("keep")) for file in plan.files]
        facts = {"before": plan.before, "branch": plan.branch, "refusal": refusal}
        say_json({"applied": applied, "files": files, "warnings": warnings, **facts})
    else:
        verb = "Undid" if applied else "Undo"
        say(f"{verb} the rewind to before #{plan.before} (mode: {plan.mode})")
        for file in plan.files:
            say(file_line(file, file.choice_for("keep")))
        warn(warnings)
    if options.yes and refusal:
        raise RefusedError(refusal)
    if not options.yes and not options.json:
        tell(refusal or "This was a preview. Add --yes to apply it.")


def _refusal(plan: UndoPlan, keep_changed: bool) -> str | None:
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
