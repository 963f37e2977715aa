from argparse import Namespace

from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render.phrases import count
from grokview.store.browser import Browser
from grokview.store.catalog.running import running_ids
from grokview.store.doctor import Finding, examine, examine_orphans
from grokview.store.errors import RefusedError, StoreError


def run(options: Namespace, store: Browser) -> int:
    catalog = store.catalog(everywhere=True)
    sessions = catalog.load() if options.session is None else [store.find(options.session)]
    running = running_ids(store.home)
    findings: list[Finding] = []
    code = 0
    with progress_line("Checking") as progress:
        for done, session in enumerate(sessions):
            progress(done / len(sessions))
            found = examine(store.places, session, session.id in running, repair=False)
            try:
                if options.repair and options.session and session.id in running:
                    raise RefusedError(f"{session.id} is in use. Quit its grok, then try again.")
                if options.repair and found:
                    found = store.examine(session, repair=True)
            except StoreError as error:
                tell(str(error))
                code = 3 if isinstance(error, RefusedError) else 1
            findings += found
    if options.session is None:
        ids = {session.id for session in sessions}
        findings += examine_orphans(store.places, ids, options.repair)
    warn(catalog.warnings)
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
    advice = " --repair mends what it can, and keeps the originals." * mendable
    tell(f"Checked {count(len(sessions), 'session')}: {count(len(findings), 'problem')}.{advice}")
    return code
