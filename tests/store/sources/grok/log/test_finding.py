from grokview.store.sources.grok.log.finding import lines_with


def test_lines_are_found_once_and_whole_whatever_their_length(tmp_path):
    lines = [b"one two\n", b"x" * 700_000 + b"\n", b"y" * 3_000_000 + b" one\n", b"none\n", b"two"]
    log = tmp_path / "log"
    log.write_bytes(b"".join(lines))
    starts = [sum(map(len, lines[:number])) for number in range(len(lines))]

    found = list(lines_with(log, [b" one", b"two"], log.stat().st_size))

    assert found == [(starts[number], lines[number]) for number in (0, 2, 4)]
    assert list(lines_with(log, [b"two"], starts[4])) == [(0, lines[0])]
