from argparse import Namespace

from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render.phrases import count
from grokview.store.api import Store
from grokview.store.model.errors import RefusedError


def run(options: Namespace, store: Store) -> int:
    session = None if options.session is None else store.find(options.session)
    with progress_line("Checking") as progress:
        checkup = store.check(session, repair=options.repair, progress=progress)
    findings = checkup.findings
    code = 0
    for failure in checkup.failures:
        tell(str(failure))
        code = 3 if isinstance(failure, RefusedError) else 1
    warn(checkup.warnings)
    if options.json:
        say_json(
            [
                {"id": f.session.id, "problem": f.problem, "repaired": f.repaired, "note": f.note}
                for f in findings
            ]
        )
        return code
    for finding in findings:
        outcome = "Repaired. " * finding.repaired + finding.note
        say(f"{finding.session.id}  {finding.problem} {outcome}".rstrip())
    mendable = not options.repair and any(not finding.note for finding in findings)
    checked = count(checkup.session_count, "session")
    advice = " --repair mends what it can, and keeps the originals." * mendable
    tell(f"Checked {checked}: {count(len(findings), 'problem')}.{advice}")
    return code
