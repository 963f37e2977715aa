"""From what the user typed to one session."""

import pytest

from grokview.store import StoreError
from tests.support import Handmade


def test_a_short_reference_is_a_title_first_and_a_long_one_an_id_first(made, workspace, store):
    titled_short = Handmade(workspace, title=made.id[:4])
    Handmade(workspace, title=made.id[:8])
    assert store.find(made.id[:4]).id == titled_short.id
    assert store.find(made.id[:8]).id == made.id


def test_a_title_of_this_directory_comes_before_the_same_elsewhere(home, workspace, store):
    Handmade(workspace, title="Same")
    with_us = Handmade(home, title="Same")
    assert store.find("same").id == with_us.id


def test_an_ambiguous_title_lists_the_first_ten(workspace, store):
    for _ in range(12):
        Handmade(workspace, title="Same")
    with pytest.raises(StoreError, match="fits 12 sessions") as raised:
        store.find("Same")
    _, *rows, last = str(raised.value).splitlines()
    assert (len(rows), last) == (10, "  and 2 more")
