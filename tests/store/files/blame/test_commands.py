"""Commands that bring lines from elsewhere, and those that write them."""

import pytest

from grokview.store.files.blame.commands import brings_from_git, copyings


@pytest.mark.parametrize(
    ("command", "brings"),
    [
        ("git stash pop", True),
        ("cd x && git -C . checkout main -- a.py", True),
        ("git checkout -b new origin/old", True),
        ("git show HEAD:a.py > b.py", True),
        ("git checkout -b new && sed -i s/a/b/ a.py", False),
        ("sed -i s/a/b/ a.py; git add . ; git commit -m x; git show", False),
        ("cat > README <<'E'\nRun git pull.\nE", False),
    ],
)
def test_git(command, brings):
    assert brings_from_git(command) == brings


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("cp -r a 'b c' 2>/dev/null", [("/w/a", "/w/b c")]),
        ("cd sub\ngit mv a b ../lib/", [("/w/sub/a", "/w/lib"), ("/w/sub/b", "/w/lib")]),
        ("head -n 20 a > b", [("/w/a", "/w/b")]),
        ('for f in *; do mv "$f" "$f.old"; done', [("", "")]),
        ("# don't\nmv a b", [("/w/a", "/w/b")]),
        ("sed s/a/b/ a > tmp && mv tmp a", []),
        ("cat > a <<E\nmv x y\nE\ncat a | tail -1", []),
    ],
)
def test_copies(command, found):
    assert list(copyings(command, "/w")) == found
