from grokview.store.sources.grok.log.finding import Mentions


def test_lines_are_found_once_and_whole_whatever_their_length(tmp_path):
    lines = [b"one two\n", b"x" * 700_000 + b"\n", b"y" * 3_000_000 + b" one\n", b"none\n", b"two"]
    log = tmp_path / "log"
    log.write_bytes(b"".join(lines))
    starts = [sum(map(len, lines[:number])) for number in range(len(lines))]

    mentions = Mentions(log, [b" one", b"two"])
    expected = [starts[number] for number in (0, 2, 4)]
    assert mentions.before(log.stat().st_size) == expected
    list(mentions.scan())
    assert (mentions.offsets, mentions.size) == (expected[:2], starts[4])  # the last may grow
    assert mentions.before(log.stat().st_size) == expected
    assert Mentions(log, [b"two"]).before(starts[4]) == [0]
