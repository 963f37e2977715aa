"""`grokview doctor`: check sessions for damage, and repair it."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.cli import exit_codes
from grokview.cli.arguments import Parser
from grokview.cli.output import Json, progress_line, say, say_json, tell, warn
from grokview.render.phrases import count
from grokview.store.api import Store, config_path
from grokview.store.model.errors import RefusedError

if TYPE_CHECKING:
    from grokview.store import Finding, Session

EXAMPLE = "--repair"


def add_arguments(parser: Parser) -> None:
    parser.session(optional=True)
    parser.flag("--repair", "mend what can be mended, keeping the originals")
    parser.json_flag()


def run(options: Namespace, store: Store) -> int:
    session = None if options.session is None else store.find(options.session)
    with progress_line("Checking") as progress:
        checkup = store.check(session, repair=options.repair, progress=progress)
    code = exit_codes.DONE  # finding a problem is not a failure
    for failure in checkup.failures:
        tell(str(failure))
        code = exit_codes.REFUSED if isinstance(failure, RefusedError) else exit_codes.FAILED
    warn(checkup.warnings)
    warn(_key_warnings(store))
    problems = _checkpoint_problems(store, session)
    if options.json:
        rows = [_as_json(finding) for finding in checkup.findings]
        rows += [{"id": "", "problem": text, "repaired": False, "note": ""} for text in problems]
        say_json(rows)
    else:
        _print(checkup.findings, problems, checkup.session_count, options.repair)
    return code


def _key_warnings(store: Store) -> list[str]:
    keys = store.config().keys
    if not keys:
        return []
    from grokview.screens.rebinding import rebind

    _, warning = rebind(keys, config_path())
    return [warning] if warning else []


def _checkpoint_problems(store: Store, session: Session | None) -> list[str]:
    """Return the hook's problem, and that of every workspace or of one session's."""
    status = store.checkpoint_status()
    warn(status.warnings)
    problems = [status.problem] if status.problem else []
    for workspace in status.workspaces:
        is_wanted = session is None or Path(session.cwd).resolve().is_relative_to(workspace.root)
        if workspace.problem and is_wanted:
            problems.append(f"In {workspace.root}: {workspace.problem}")
    return [f"Checkpoints: {problem}" for problem in problems]


def _as_json(finding: Finding) -> Json:
    return {
        "id": finding.session.id,
        "problem": finding.problem,
        "repaired": finding.repaired,
        "note": finding.note,
    }


def _print(
    findings: list[Finding], checkpoint_problems: list[str], session_count: int, was_repairing: bool
) -> None:
    for finding in findings:
        outcome = f"Repaired. {finding.note}" if finding.repaired else finding.note
        say(f"{finding.session.id}  {finding.problem} {outcome}".rstrip())
    for problem in checkpoint_problems:
        say(problem)
    found = count(len(findings) + len(checkpoint_problems), "problem")
    summary = f"Checked {count(session_count, 'session')}: {found}."
    # Before a repair, a note says why there can be none.
    if not was_repairing and any(not finding.note for finding in findings):
        summary += " --repair mends what it can, and keeps the originals."
    tell(summary)
