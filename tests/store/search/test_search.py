import contextlib
import os
import random
import shutil
import subprocess
import sys

import pytest

from grokview.store.model.search import Batch, Document
from grokview.store.model.session import Session
from grokview.store.search import remote
from grokview.store.search.index import SearchIndex
from grokview.store.sources.grok.log import decoded, reader
from tests.support import Handmade, fake_program, patch_json


def titles(store, query):
    return [hit.session.title for hit in store.search(query)]


@pytest.mark.parametrize(
    ("name", "query", "prompt"),
    [
        ("everyday", "AssertionError", 0),
        ("everyday", '"keeps the type"', 1),
        ("everyday", "优惠券", 2),
        ("everyday", "截图", 2),
        ("everyday", '"1 passed"', 1),
        ("everyday", "Mention expir", 4),
        (
            "everyday",
            "valid file:coupons.py tool:write project:shop source:grok since:2020-01-01",
            2,
        ),
        ("compacted", '"Thought of step 1"', 1),
        ("everyday", "01a2abe3-70a3", None),
    ],
)
def test_what_is_found_and_where(name, query, prompt, case, cli):
    recorded = case(name)
    hit = cli("search", query, "--json").json[0]
    assert (hit["id"], hit["prompt_index"], hit["remote"]) == (recorded.id, prompt, False)


@pytest.mark.parametrize(
    "query",
    [
        "stand-in",
        "user_query",
        "Workspace Path OS",
        '"total negative"',
        "cart tool:nosuch",
        "cart file:nosuch",
        "cart project:etl",
        "cart source:codex",
        "cart since:2999-01-01",
    ],
)
def test_what_is_not_found(query, case, store):
    case("everyday")
    assert titles(store, query) == []


@pytest.mark.parametrize(
    "query",
    [
        "parse",
        "header",
        "http",
        "parseHTTPHeader",
        "parsehttpheader",
        "parse_http",
        "retry",
        "maxRetry",
        "カート",
        "cafe",
    ],
)
def test_parts_of_names_and_words(query, made, store):
    made.turn("Why", reply="parseHTTPHeader() reads max_retry_count. ショッピングカートの合計 café")
    (hit,) = store.search(query)
    assert hit.highlights or query == "cafe"


def test_title_above_prompt_above_reply_above_output(workspace, store):
    output, reply, prompt = (Handmade(workspace, title) for title in ("output", "reply", "prompt"))
    output.prompt("Go")
    output.call("run", {}, "zebra " * 9)
    reply.turn("Go", reply="zebra zebra")
    prompt.turn("A long prompt that mentions a zebra only in passing")
    Handmade(workspace, "zebras")
    assert titles(store, "zebra") == ["zebras", "prompt", "reply", "output"]
    assert len(store.search("zebra", limit=2)) == 2


def test_words_may_be_in_different_turns(made, store):
    made.turn("Aardvark")
    made.turn("Go", reply="Zebra")
    assert titles(store, "aardvark zebra") == ["Handmade"]
    assert titles(store, "aardvark unicorn") == []


def test_the_index_follows_a_rewind_an_undo_a_rename_and_a_deletion(case, store):
    recorded = case("compacted")
    assert [hit.abandoned for hit in store.search('"step 7"')] == [False]
    store.rewind(store.plan_rewind(recorded.session, 7))
    assert [hit.abandoned for hit in store.search('"step 7"')] == [True]
    store.undo(store.plan_undo(recorded.session))
    assert [hit.abandoned for hit in store.search('"step 7"')] == [False]
    patch_json(recorded.directory / "summary.json", generated_title="Zebra")
    assert (titles(store, "zebra"), titles(store, "compactions")) == (["Zebra"], [])
    shutil.rmtree(recorded.directory)
    assert titles(store, "step") == []


def test_only_appended_bytes_are_read_again(made, store, monkeypatch):
    made.turn("First")
    made.prompt("Second")
    made.update("tool_call", toolCallId="c", title="run", rawInput={"command": "aardvark"})
    store.search("x")
    indexed = made.log.stat().st_size
    read = []
    real = reader.read_lines
    for module in (decoded, reader):
        monkeypatch.setattr(
            module, "read_lines", lambda path, *span: read.append(span) or real(path, *span)
        )
    made.update(
        "tool_call_update", toolCallId="c", status="completed", rawOutput={"text": "badger"}
    )
    made.update("agent_message_chunk", content={"text": "hippo"})
    store.search("x")
    made.update("agent_message_chunk", content={"text": "potamus"})
    for word in ("first", "aardvark", "badger", "hippopotamus"):
        assert titles(store, word) == ["Handmade"]
    assert min(start for start, _ in read) == indexed


def test_no_query_is_a_syntax_error(case, store):
    case("everyday")
    chance = random.Random(7)
    parts = [
        *"\"'*()-+:^{}\\ \0\u0301界é\udcff",
        "AND",
        "NEAR",
        "NOT",
        "cart",
        "since:",
        "tool:",
        "since:9999y",
    ]
    answers = [
        store.search("".join(chance.choices(parts, k=chance.randrange(8)))) for _ in range(300)
    ]
    assert any(answers)
    assert not all(answers)


@pytest.mark.parametrize("at", [0, 4096, 30_000])
def test_a_corrupt_index_is_set_aside_and_rebuilt(at, case, store, home):
    case("everyday")
    expected = titles(store, "coupon")
    (index,) = home.rglob("search-2.sqlite")
    data = index.read_bytes()
    index.write_bytes(data[:at] + b"\xa5" * (len(data) - at))
    assert titles(store, "coupon") == expected
    assert index.with_suffix(".sqlite.corrupt").exists()


def test_a_cache_that_cannot_be_written(case, cli, home):
    case("everyday")
    (home / ".cache").write_text("a file, where a directory should be")
    result = cli("search", "coupon", "--json")
    assert len(result.json) == 1
    assert "Cannot write the cache" in result.err


def test_several_grokviews_share_one_index(case):
    for name in ("everyday", "pruned", "auto-compacted", "rewound"):
        case(name)
    command = [sys.executable, "-m", "grokview", "search", "step", "--json"]
    racing = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    (answer,) = {process.communicate()[0] for process in racing}
    assert b"Sixteen steps" in answer


def test_any_source_can_feed_the_index(home):
    class Notes:
        warnings = ()
        hidden_by = frozenset()

        def versions(self):
            return {"note": "1"}

        def session(self, path):
            return Session("n1", "A note", "/", path, 0.0, "notes")

        def read(self, path, cursor):
            yield Batch([Document("1", "reply", "about zebras")], 1.0)

    with contextlib.closing(SearchIndex(home / "cache", [Notes()])) as index:
        assert [hit.snippet for hit in index.find_current("zebra source:notes", 5)] == [
            "about zebras"
        ]


def test_remote_rows_follow_ours_without_duplicates(case, cli, home):
    recorded = case("everyday")
    rows = f"{recorded.id} (remote)  Dec 02\n  Same\n  x\n"
    rows += "abc-1 (remote)  Dec 02\n  Far\n  two\nlines\n\nTotal: 2"
    fake_program(home / "bin", "grok", f'echo "$@" > {home}/asked; cat <<END\n{rows}\nEND')
    hits = cli("search", "--remote", "--json", "--", "-coupon project:shop").json
    assert [(hit["id"], hit["remote"]) for hit in hits] == [(recorded.id, False), ("abc-1", True)]
    assert hits[1]["snippet"] == "two lines"
    assert (home / "asked").read_text() == "sessions search -n 20 -- -coupon\n"


@pytest.mark.parametrize("script", [None, "echo Not signed in >&2", "exit 3", "exec sleep 5"])
def test_a_failing_grok_costs_one_warning(script, case, cli, home, monkeypatch):
    case("everyday")
    monkeypatch.setattr(remote, "PATIENCE", 0.2)
    if script:
        fake_program(home / "bin", "grok", script)
    else:
        monkeypatch.setenv("PATH", os.devnull)
    result = cli("search", "coupon", "--remote", "--json")
    assert len(result.json) == 1
    assert result.err.count("warning: No remote results") == 1
