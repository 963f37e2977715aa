"""Which lines keep their writers through a change that nobody is known to have made."""

import pytest

from grokview.store.files.blame.prints import Printer
from grokview.store.files.blame.versions import Blamed, Draft
from grokview.store.model.blame import Writer
from grokview.store.model.session import Session

AGENT = Writer(Session("id", "title", "/", "/path", 0.0), 0, 0.0)


def prints_of(lines):
    return Printer().prints("".join(f"{line}\n" for line in lines.split("|")).encode())


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("a() {|  x|}", "b() {|  y|}", "..."),
        ("a() {|  x|}", "a() {|  y|}", "A.A"),
        ("a() {|  x|}", "a() {|  x|}||b() {|  y|}", "AAA...."),
        ("a() {|  x|}", "b() {|  y|}|a() {|  x|}", "...AAA"),
        ("a() {|}||c() {|}", "a() {|}||b() {|}||c() {|}", "AA....AA"),
        ("a() {|  x|}||tail", "b() {|  y|}||tail", "....A"),
        ("a() {|  x|  y|}||tail", "a() {|  v|  w|}||tail", "A..AAA"),
        ("@test|def a|  x", "@test|def b|  y||@test|def a|  x", "....AAA"),
        ("top|p|q||r|s|tail", "top|u|v||w|x|tail", "A.....A"),
        ("top|p||r|tail", "top|u||w|tail", "A.A.A"),
        ("top|p|q|  return None|r|tail", "top|u|  return None|v|w|tail", "A....A"),
        ("top|same|tail", "top|same|same|tail", "A..A"),
        ("p|q|r|s|t", "s|t|p|q|r", "AAAAA"),
        ("|||kept", "kept|||", "A..."),
    ],
)
def test_a_line_is_not_credited_by_coincidence(old, new, kept):
    version = Blamed(prints_of(old), [AGENT] * len(old.split("|")))
    draft = Draft.after_unknown(version, prints_of(new))
    draft.keep_moved()
    assert "".join("A" if writer else "." for writer in draft.finish(None, 0).writers) == kept
