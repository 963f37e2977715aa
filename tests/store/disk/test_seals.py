import os

import pytest

from grokview.store.disk.seals import Seal
from grokview.store.disk.stamps import target_stamp
from tests.support import append

SIZE = 1 << 20


@pytest.mark.parametrize("place", [0, SIZE - 100_000, SIZE - 1])
def test_a_seal_holds_through_growth_but_not_through_a_change_at_either_end(tmp_path, place):
    path = tmp_path / "log"
    path.write_bytes(b"a" * SIZE)
    seal = Seal.of(path, target_stamp(path), SIZE)
    append(path, b"more")
    assert seal.holds(path)
    with open(path, "r+b") as file:
        file.seek(place)
        file.write(b"b")
    assert not seal.holds(path)


def test_a_seal_does_not_hold_for_a_file_that_was_cut_or_has_gone(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b"a" * 100)
    seal = Seal.of(path, target_stamp(path), 50)
    os.truncate(path, 60)
    assert not seal.holds(path)
    path.unlink()
    assert not seal.holds(path)
