import pytest

from grokview.render.diffs.languages import language_of
from grokview.render.diffs.source import Source

INSIDE = "if x return 1\n" * 40


def hues(source, number):
    return {hue for text, hue in source.coloured(number) if text.strip()}


def test_the_language_goes_by_the_name_alone():
    names = ["a/b.py", "X.PY", "Makefile", "Dockerfile.dev", "a.h", "a.ts", "script", "a.txt", ""]
    expected = ["python", "python", "make", "docker", "c", "typescript", "", "", ""]
    assert list(map(language_of, names)) == expected


@pytest.mark.parametrize(
    ("path", "opener", "closer", "hue"),
    [
        ("a.py", 'x = \'"""\'  # \'\'\'\ny = """', '"""', "green"),
        ("a.js", "// `\nx = `", "`", "green"),
        ("a.go", 'x := "/*"\n/*', "*/", "muted"),
    ],
)
def test_colours_are_right_deep_in_a_string_or_comment(path, opener, closer, hue):
    source = Source(f"{opener}\n{INSIDE}{closer}\n{INSIDE}", path)
    assert hues(source, 3) == hues(source, 20) == hues(source, 41) == {hue}
    assert "purple" in hues(source, 43) & hues(source, 70)


def test_part_of_a_file_may_begin_in_a_docstring():
    source = Source('    if only\n    """\n    return 1\n', "a.py", is_part=True)
    assert hues(source, 0) == {"green"}
    assert "purple" in hues(source, 2)
    opening = Source('def f():\n    """\n    return 1\n', "a.py", is_part=True)
    assert hues(opening, 2) == {"green"}
