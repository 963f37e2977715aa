"""Session text is untrusted, wherever it is shown."""

import random
import re
import socket
import stat
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from grokview.render.export_markdown import _prose
from tests.hostile import LIVE, hostile_session


@pytest.fixture
def hostile(home):
    return hostile_session(home)


def test_no_command_prints_a_control_character(hostile, cli):
    commands = [
        ["show"],
        ["show", "--model-view"],
        ["rewind", "--before", 0],
        ["fork"],
        ["doctor"],
        ["resume", "--print"],
    ]
    runs = [cli(*command, hostile.id, *json) for command in commands for json in ([], ["--json"])]
    runs += [cli("list", "--all"), cli("search", "payload"), cli("show", "\x1b]0;x\x07", code=1)]
    runs += [cli("export", hostile.id, "--format", name) for name in ("md", "html")]
    printed = "".join(run.out + run.err for run in runs)
    assert "payload" in printed
    assert not LIVE.search(printed)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = set()
        self.attributes = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.text += text


def rendered(markdown):
    parser = MarkdownIt("commonmark").enable("table")
    parser.validateLink = lambda _: True
    return Page(parser.render(markdown))


def assert_inert(page):
    assert not page.tags & {"script", "img", "iframe", "b", "link"}
    assert not [name for name, _ in page.attributes if name.startswith("on")]
    assert "javascript:" not in str([value for name, value in page.attributes if name == "href"])
    assert not LIVE.search(page.text)


def test_both_exports_keep_session_text_as_text(hostile, cli):
    page = Page(cli("export", hostile.id, "--format", "html").out)
    assert not [name for name, _ in page.attributes if name in ("src", "href")]
    for shown in (page, rendered(cli("export", hostile.id).out)):
        assert_inert(shown)
        assert shown.text.count("<script>alert(1)</script>") >= 5


def test_no_markdown_escapes_from_its_place():
    chance = random.Random(1)
    parts = [
        "```",
        "````",
        "~~~",
        "`",
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "> ",
        "- ",
        "\\",
        "|",
        "|-|\n",
        "a",
    ]
    parts += ["<b>", "![x](y)", "[x](javascript:y)", "[x]: javascript:y", "[x]", "<!--", "&#x202e;"]
    for _ in range(3000):
        text = "".join(chance.choices(parts, k=chance.randrange(1, 12)))
        page = rendered(_prose(text) + "```\n<script>\n```\n\n*last*")
        assert_inert(page)
        assert page.text.endswith("\nlast\n"), text


def test_harmless_markdown_is_exported_as_it_is(case, cli, home):
    recorded = case("everyday")
    cli("export", recorded.id, "-o", "out.md")
    text = (home / "out.md").read_text()
    assert "**without a floor**:\n\n```python\nreturn subtotal(lines) - discount\n```" in text
    assert re.findall(r"(?m)^## #(\d) (\w+)", text)[5:7] == [("5", "you"), ("6", "task_completed")]


def test_all_that_we_create_is_private_and_nothing_connects(case, cli, home, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    recorded = case("compacted")
    known = set(home.rglob("*"))
    cli("search", "step")
    cli("fork", recorded.id)
    cli("rewind", recorded.id, "--before", 1, "--mode", "conversation", "--yes")
    cli("export", recorded.id, "-o", "page.html")
    modes = {stat.filemode(path.stat().st_mode) for path in set(home.rglob("*")) - known}
    assert modes == {"drwx------", "-rw-------"}
