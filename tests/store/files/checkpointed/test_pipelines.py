"""The paths that a command names."""

import pytest

from grokview.store.files.checkpointed.pipelines import pipelines


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd d && sudo /bin/cp -r 'a b' ..", [("cp", ("/w/d/a b", "/w"))]),
        ("cat a|sort>b || rm c", [("cat", ("/w/a", "/w/sort", "/w/b")), ("rm", ("/w/c",))]),
        ("cat <<END\nit's open", [("cat", ("/w/END",))]),
        ("rm \ud800 a\0", [("rm", ("/w/?", "/w/a"))]),
        (";;", []),
    ],
)
def test_a_command_is_split_into_pipelines(command, expected):
    assert list(pipelines(command, "/w")) == expected
