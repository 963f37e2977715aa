"""Reading many of git's files at once."""

import math

from grokview.store.files.git import Repository
from tests.support import commit_everything


def test_files_that_are_read_ahead_are_as_git_would_check_them_out(workspace):
    names = ["a.txt", "b c.txt", "empty", "m.crlf", "z.txt", " lead", "new\nline"]
    for name in names:
        (workspace / name).write_text("" if name == "empty" else f"{name}\n\n")
    (workspace / ".gitattributes").write_text("*.crlf text eol=crlf\n")
    commit_everything(workspace)
    git = Repository(str(workspace))
    blobs = git.tree(git.commit_at(math.inf))
    git.read_ahead(blobs)
    assert len(git._read_ahead) >= 4
    for name in names:
        path = str(workspace / name)
        expected = (workspace / name).read_bytes()
        if name == "m.crlf":
            expected = expected.replace(b"\n", b"\r\n")
        assert git.read(path, blobs[path]).data == expected
