import pytest

from grokview.store import StoreError
from grokview.store.model.editor import editor_command


@pytest.mark.parametrize(
    ("editor", "expected"),
    [
        ("vim", ["vim", "+7", "/a/b c.py"]),
        ("emacsclient -t", ["emacsclient", "-t", "+7", "/a/b c.py"]),
        ("'/my apps/code' --wait", ["/my apps/code", "--wait", "--goto", "/a/b c.py:7"]),
        ("hx", ["hx", "/a/b c.py:7"]),
        ("pycharm", ["pycharm", "--line", "7", "/a/b c.py"]),
    ],
)
def test_each_editor_is_told_the_line_in_its_own_way(monkeypatch, editor, expected):
    monkeypatch.setenv("VISUAL", " ")
    monkeypatch.setenv("EDITOR", editor)
    assert editor_command("/a/b c.py", 7) == expected


@pytest.mark.parametrize(("editor", "message"), [("", "Set .EDITOR"), ("'vi", "cannot be read")])
def test_no_usable_editor_is_a_clear_error(monkeypatch, editor, message):
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", editor)
    with pytest.raises(StoreError, match=message):
        editor_command("/a/b.py")
