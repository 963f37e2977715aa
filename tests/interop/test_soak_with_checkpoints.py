"""A few of `make soak`'s trials with the hook on."""

import pytest

from tests.soak.findings import Report, Severity
from tests.soak.trial import run_trial


@pytest.mark.parametrize("seed", [2000, 2001, 2002])
def test_random_sessions_go_back_exactly(seed, home):
    report = Report(seed, is_verbose=True)
    run_trial(home, report)
    assert [str(found) for found in report.findings if found.kind.severity != Severity.NOTE] == []
    assert report.counts["files exact"] > 0
    assert report.counts["undos"] > 0
