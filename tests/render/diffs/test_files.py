import pytest

from grokview.render.diffs.files import file_row
from grokview.render.lines import plain, width_of
from grokview.store.model.changes import FileState
from grokview.store.model.entries import Diff
from tests.render.diffs.shown import PALETTE, changed, shown

LINK = FileState(b"b.txt", is_link=True)


@pytest.mark.parametrize(
    ("file", "row", "first_line"),
    [
        (changed(None, "x\n"), "A a.txt +1 -0", "1 + x"),
        (changed("x", None, mixed=True), "D a.txt mixed +0 -1", "1 - x ∅ no newline"),
        (changed(None, ""), "A a.txt +0 -0", "An empty file."),
        (changed("x", "x", "s/b", old_path="s/a"), "R s/{a → b}", "Renamed from s/a to s/b."),
        (
            changed(FileState(b"x", 0o644), FileState(b"x", 0o755)),
            "M a.txt mode",
            "Its mode goes from 644 to 755.",
        ),
        (changed(None, LINK), "A a.txt link", "A link to b.txt."),
        (changed("b.txt", LINK), "M a.txt link", "A file becomes a link to b.txt."),
        (changed(b"\0", b"\0\1"), "M a.txt binary", "A binary file, 1 B → 2 B."),
        (changed("x\r\n", "x\n"), "M a.txt +1 -1", "Its line endings go from CRLF to LF."),
        (changed("x=1\n", "x = 1\n"), "M a.txt +1 -1", "Only whitespace changes."),
        (
            changed("", "", is_known=False),
            "M a.txt unknown",
            "Nothing recorded its contents, so there is no diff.",
        ),
    ],
)
def test_each_kind_of_change_is_named(file, row, first_line):
    assert " ".join(plain(file_row(file, PALETTE, 40)).split()) == row
    assert shown(file)[0] == first_line


def test_a_long_path_keeps_its_end_and_its_diffstat():
    row = file_row(changed(None, "x\n", "世界/" * 9 + "cart.py"), PALETTE, 24)
    assert width_of(row) == 24
    assert plain(row).split() == ["A", "…界/世界/cart.py", "+1", "-0"]


def test_the_edits_are_shown_of_a_file_whose_contents_are_not_known():
    file = changed("", "", is_known=False, excerpts=(Diff("a.txt", "x\n", "y\n"),))
    assert shown(file)[1:] == ["", "  - x", "  + y"]
    assert plain(file_row(file, PALETTE, 13)) == "M a.txt +1 -1"
