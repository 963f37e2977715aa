import pytest

from grokview.store.sources.grok import search_text
from grokview.store.sources.grok.log import decoded


@pytest.mark.parametrize("name", ["everyday", "rewound", "compacted"])
@pytest.mark.parametrize("ending", [b"", b"damaged\n\n", b'{"params":{"upd'])
def test_a_log_in_memory_reads_as_one_on_disk(name, ending, case, monkeypatch):
    directory = case(name).directory
    with open(directory / "updates.jsonl", "ab") as log:
        log.write(ending)
    in_memory = list(search_text.read_batches(directory, None))
    monkeypatch.setattr(decoded, "_MOST_BYTES", -1)
    assert list(search_text.read_batches(directory, None)) == in_memory
    assert in_memory[-1].documents


def test_only_whole_ranges_are_given():
    log = decoded.DecodedLog([(2, 4, b"a\n"), (4, 6, b"b\n")])
    assert log.lines(4, 6) == [(4, 6, b"b\n")]
    assert [log.lines(*place) for place in ((0, 6), (2, 7), (3, 6), (6, 6))] == [[], [], [], []]
