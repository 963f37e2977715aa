"""Whatever children do, or fail to do, the result is that of one process."""

import os
import signal
from functools import partial

import psutil
import pytest

from grokview.export import export
from grokview.store.disk import posix
from grokview.store.model.progress import finish, unreported
from grokview.store.operations import export as exporting
from grokview.store.sources.grok.log import early_scan
from grokview.store.sources.grok.log.early_scan import EarlyScan
from grokview.store.sources.grok.log.index import LogIndex

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def use_children(monkeypatch):
    """Calling it makes even the least work go to children. None may be left afterwards."""
    before = psutil.Process().children()

    def use():
        monkeypatch.setattr(exporting, "_BYTES_A_PROCESS", 1)
        monkeypatch.setattr(exporting, "_BYTES_A_BATCH", 1)
        monkeypatch.setattr(early_scan, "_WORTH_A_CHILD", 0)
        monkeypatch.setattr(posix, "usable_cores", lambda: 3)
        monkeypatch.setattr(posix, "can_fork", lambda: True)

    yield use
    assert set(psutil.Process().children()) <= set(before)


def numbers(part, _progress, dies_at=None, parent=None):
    for number in range(6)[part]:
        yield b"%d" % number
        if number == dies_at and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        yield b""
        yield b","


@pytest.mark.parametrize(
    "options", [{}, {"format": "html"}, {"prompts": (0, 1)}, {"brief": True}], ids=str
)
def test_an_export_is_the_same(case, store, use_children, options):
    session = store.find(case("rewound").id)
    alone = export(store, session, **options)
    use_children()
    assert export(store, session, **options) == alone


def test_a_child_that_dies_within_a_batch_loses_and_repeats_nothing(use_children):
    use_children()
    render = partial(numbers, dies_at=1, parent=os.getpid())
    assert b"".join(exporting.rendered(render, 6, 6, unreported)) == b"0,1,2,3,4,5,"


def test_an_export_goes_on_where_no_child_can_be_made(use_children, monkeypatch):
    def refuse():
        raise BlockingIOError

    use_children()
    monkeypatch.setattr(os, "fork", refuse)
    assert b"".join(exporting.rendered(numbers, 6, 6, unreported)) == b"0,1,2,3,4,5,"


def test_an_interrupted_export_ends_its_children(use_children):
    def endless(_part, _progress):
        while True:
            yield b"x" * 4096

    use_children()
    blocks = exporting.rendered(endless, 6, 6, unreported)
    next(blocks)
    with pytest.raises(KeyboardInterrupt):
        blocks.throw(KeyboardInterrupt)


def test_an_early_scan_finds_all_that_a_scan_does(case, store, use_children):
    directory = store.find(case("rewound").id).directory
    with open(directory / "updates.jsonl", "ab") as log:
        log.write(b'damaged\n{"torn')
    alone = LogIndex.of(directory)
    use_children()
    scan = EarlyScan.of(directory)
    finish(scan.wait())
    assert scan.index.state == alone.state
    assert scan.finished(unreported).warnings() == alone.warnings()


@pytest.mark.skipif(not hasattr(os, "waitid"), reason="it cannot wait without reaping")
def test_an_early_scan_of_a_log_that_was_then_replaced_is_dropped(case, store, use_children):
    directory = store.find(case("rewound").id).directory
    log = directory / "updates.jsonl"
    use_children()
    before = set(psutil.Process().children())
    scan = EarlyScan.of(directory)
    (child,) = set(psutil.Process().children()) - before
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:5]))
    assert scan.finished(unreported).state == LogIndex.of(directory).state
