"""Runs a trial for each seed, and exits with 1 if the findings fail the run."""

import argparse
import multiprocessing
import os
import re
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.rig.isolated import require_isolation
from tests.soak.findings import Report, Verdict, listed_counts
from tests.soak.trial import run_trial
from tests.soak.world import FIRST_HARD_SEED, FIRST_HOOKED_SEED

DEFAULT_SEEDS = ("1-40", "1000-1040", "2000-2030")
DEFAULT_JOBS = 3


def main() -> int:
    options = _parse_options()
    require_isolation()
    seeds = [seed for span in options.seeds for seed in span]
    run = partial(_run_seed, is_verbose=options.verbose, keeps_home=options.keep)
    verdict = Verdict()
    # Forked, because a spawned worker cannot import a package's __main__.
    with multiprocessing.get_context("fork").Pool(options.jobs) as pool:
        for report in pool.imap_unordered(run, seeds):
            verdict.add(report)
    print(f"\n{verdict}")
    return 1 if verdict.has_failed else 0


def _run_seed(seed: int, is_verbose: bool, keeps_home: bool) -> Report:
    report = Report(seed, is_verbose)
    home = Path(tempfile.mkdtemp(prefix=f"soak-{seed}-")).resolve()
    start = time.monotonic()
    try:
        run_trial(home, report)
    finally:
        if keeps_home:
            print(f"seed {seed}: kept {home}", flush=True)
        else:
            shutil.rmtree(home, ignore_errors=True)
    seconds = time.monotonic() - start
    print(f"seed {seed}: done in {seconds:.0f} s: {listed_counts(report.counts)}", flush=True)
    return report


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m tests.soak",
        description="Check rewinds, undos and forks of random sessions against the truth.",
        epilog="GROK_BIN names the released grok. GROKVIEW names another grokview to test.",
    )
    parser.add_argument(
        "seeds",
        nargs="*",
        type=_seed_span,
        default=[_seed_span(span) for span in DEFAULT_SEEDS],
        metavar="FIRST-LAST",
        help=f"seeds, or one seed; harder from {FIRST_HARD_SEED} on, and with checkpoints "
        f"from {FIRST_HOOKED_SEED} on (default: {' '.join(DEFAULT_SEEDS)})",
    )
    parser.add_argument(
        "--jobs",
        type=int,
        default=DEFAULT_JOBS,
        metavar="N",
        help="trials at a time (default: %(default)s)",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="tell every step and change")
    parser.add_argument("--keep", action="store_true", help="keep each trial's home")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if "GROK_BIN" not in os.environ:
        parser.error("GROK_BIN is not set; `make soak` sets it")
    return options


def _seed_span(text: str) -> range:
    match = re.fullmatch(r"(?P<first>\d+)(-(?P<last>\d+))?", text)
    if match:
        span = range(int(match["first"]), int(match["last"] or match["first"]) + 1)
        if span:
            return span
    raise argparse.ArgumentTypeError(f"{text!r} is neither a seed nor a span such as 1-40")


if __name__ == "__main__":
    raise SystemExit(main())
