"""A damaged record, or a damaged file, costs only itself."""

import json

import pytest

from tests.store.sources.claude.transcripts import Transcript, typed


def lines_of(path):
    return path.read_bytes().splitlines(keepends=True)


def place_of(lines, text):
    return next(place for place, line in enumerate(lines) if text.encode() in line)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("claude-old", "compact_boundary"),
        ("codex-old", "ABANDONED-REPLY"),
        ("codex-old", '"token_count"'),
        ("codex-old", '"session_meta"'),
        ("codex-old", '"name":"view_image"'),
        ("codex-everyday", '"text":"Wait a bit","text_elements"'),
    ],
)
def test_a_record_that_follows_a_torn_one_on_its_line_is_read(name, text, foreign, store):
    case = foreign(name)
    lines = lines_of(case.files[0])
    place = place_of(lines, text)
    lines[place] = lines[place][:80]
    case.files[0].write_bytes(b"".join(lines))
    transcript = store.read(case.session)
    assert typed(transcript.entries) == case.facts["prompts"]
    assert typed(transcript.entries, abandoned=True) == case.facts["abandoned"]
    assert len(transcript.warnings) == 1


def test_a_torn_record_does_not_take_a_rollback_with_it(foreign, store):
    case = foreign("codex-old")
    lines = lines_of(case.files[0])
    lines.insert(place_of(lines, "thread_rolled_back"), b'{"timestamp":"20')
    case.files[0].write_bytes(b"".join(lines))
    assert typed(store.read(case.session).entries, abandoned=True) == case.facts["abandoned"]


def test_a_prompt_whose_event_has_lost_its_text_is_taken_from_the_message(foreign, store):
    case = foreign("codex-direct")
    records = [json.loads(line) for line in lines_of(case.files[0])]
    for record in records:
        if record["payload"].get("item", {}).get("type") == "UserMessage":
            record["payload"]["item"]["content"] = 7
    case.files[0].write_text("".join(f"{json.dumps(record)}\n" for record in records))
    assert typed(store.read(case.session).entries) == case.facts["prompts"]


def test_a_reply_or_a_result_without_a_link_abandons_nothing(home):
    log = Transcript(home)
    log.turn("First")
    log.user("Second")
    log.call("Bash", {"command": "ls"}, after=None)
    log.result("cart.py", after=None)
    assert typed(log.entries()) == ["First", "Second"]


@pytest.mark.parametrize("name", ["claude-rewound", "codex-old"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: b"", "it is empty"),
        (lambda text: text.encode("utf-16"), "it is UTF-16"),
        (lambda text: text.replace("\n", "\r").encode(), "it has CR line ends"),
        (lambda text: f"[{','.join(text.splitlines())}]".encode(), "it is a JSON array"),
    ],
)
def test_a_file_that_gives_no_session_is_named_with_the_cause(name, spoil, cause, foreign, cli):
    case = foreign(name)
    case.files[0].write_bytes(spoil(case.files[0].read_text()))
    result = cli("show", case.id, code=1)
    assert f"{case.files[0]}: {cause}" in result.err


@pytest.mark.parametrize("name", ["claude-rewound", "codex-old"])
def test_a_damaged_file_of_names_costs_one_warning(name, foreign, cli):
    case = foreign(name)
    names = case.root / "session_index.jsonl"
    if case.facts["tool"] == "claude":
        names = case.files[0].with_name("sessions-index.json")
    names.write_text('{"entries": [\n')
    result = cli("list", "--all")
    assert case.id in result.out
    assert result.err.count(f"{names} is damaged") == 1


def test_context_without_a_link_abandons_nothing_unless_a_prompt_goes_on_from_it(home):
    log = Transcript(home)
    log.turn("First")
    log.node("attachment", after=None, attachment={"type": "novel"})
    log.user("A caveat", isMeta=True)
    assert typed(log.entries()) == ["First"]
    log.turn("Anew")
    assert typed(log.entries()) == ["Anew"]
    assert typed(log.entries(), abandoned=True) == ["First"]
