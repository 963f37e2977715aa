"""One thread from several files."""

import pytest
import zstandard

from grokview.store import Store
from grokview.store.model.progress import finish
from tests.store.sources.codex.rollout import (
    START,
    call,
    event,
    message,
    old_prompt,
    old_turn,
    read,
    result,
    session_of,
    source,
    turn,
    typed,
    uuid,
    write,
)

AFTER_ONE = 7  # the ordinal that follows a header and one turn


def packed(path):
    target = path.with_suffix(".jsonl.zst")
    target.write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()
    return target


def archived(path):
    folder = path.parents[4] / "archived_sessions"
    folder.mkdir(exist_ok=True)
    return path.rename(folder / path.name)


def branches(conversation):
    return [[one.preview for one in each.turns if one.is_prompt] for each in conversation.branches]


def test_each_rewind_abandons_a_branch(home):
    write(home, turn("a") + turn("b"))
    write(home, turn("c") + turn("d"), part=2, base=(1, AFTER_ONE))
    last = write(home, turn("e"), part=3, base=(2, 2 * AFTER_ONE), day=3)
    assert typed(read(last)) == ["a", "c", "e"]
    last = write(home, [], part=4, base=(1, AFTER_ONE), day=4)
    conversation = read(last)
    assert typed(conversation) == ["a"]
    assert branches(conversation) == [["b"], ["d"], ["c", "e"]]
    assert conversation.usage().input_tokens == 50
    assert typed(read(write(home, turn("f"), part=5, day=5))) == ["f"]


@pytest.mark.parametrize("move", [packed, archived, lambda path: packed(archived(path))])
def test_a_forks_base_is_found_wherever_it_is(home, move):
    move(write(home, turn("a") + turn("the parent's")))
    fork = move(write(home, turn("b"), thread=2, base=(1, AFTER_ONE), day=9))
    conversation = read(fork, parent_id=uuid(1), created_at=START + 200)
    assert (typed(conversation), conversation.branches) == (["a", "b"], [])
    assert (conversation.inherited_prompts(), conversation.usage().input_tokens) == (1, 10)

    parent = read(write(home, old_turn("a"), seconds_apart=0.02))
    parent.session = parent.session._replace(id=uuid(1))
    assert parent.prompts()[0].time != conversation.prompts()[0].time
    assert Store().compare(parent, conversation).shared_prompts == 1


def test_a_fork_can_be_rewound_into_what_it_inherited(home):
    write(home, turn("a") + turn("b") + turn("the parent's"))
    write(home, turn("c"), thread=2, base=(1, 13))
    conversation = read(write(home, turn("d"), thread=2, part=3, base=(1, AFTER_ONE)))
    assert (typed(conversation), branches(conversation)) == (["a", "d"], [["b", "c"]])


@pytest.mark.parametrize("base", [1, 2], ids=["gone", "itself"])
def test_a_missing_base_is_reported(home, base):
    conversation = read(write(home, turn("b"), thread=2, base=(base, AFTER_ONE)))
    assert typed(conversation) == ["b"]
    [warning] = conversation.warnings()
    assert "earlier turns are missing" in warning


def test_a_rewind_with_a_damaged_header_keeps_its_base(home):
    write(home, turn("a") + turn("b"))
    path = write(home, turn("c"), part=2, base=(1, AFTER_ONE))
    path.write_text(path.read_text()[20:])
    assert typed(read(path)) == ["a", "c"]


def test_a_rewind_and_an_archiving_are_followed(home):
    conversation = read(write(home, turn("a") + turn("b")))
    path = write(home, turn("c"), part=2, base=(1, AFTER_ONE))
    whole = path.read_text()
    path.write_text(whole[:20])
    finish(conversation.refresh())
    assert typed(conversation) == ["a", "b"]
    path.write_text(whole)
    finish(conversation.refresh())
    assert (typed(conversation), branches(conversation)) == (["a", "c"], [["b"]])
    packed(archived(path))
    finish(conversation.refresh())
    assert (typed(conversation), conversation.warnings()) == (["a", "c"], [])


@pytest.mark.parametrize("move", [packed, lambda path: path])
def test_the_tail_comes_first(home, move):
    path = move(write(home, turn("a") + turn("b", result("x" * 600_000)) + turn("c")))
    conversation = source().open_tail(session_of(path))
    assert (conversation.is_provisional, typed(conversation)) == (True, ["c"])
    finish(conversation.refresh())
    assert typed(conversation) == ["a", "b", "c"]


def test_an_old_rollback_counts_what_was_typed_during_a_turn(home):
    steered = old_turn("b", call("shell"), result(""), *old_prompt("wait"))
    records = [*old_turn("a"), *steered, event("thread_rolled_back", num_turns=1)]
    conversation = read(write(home, records, seconds_apart=0.01))
    assert typed(conversation) == ["a", "b"]
    assert [one.text for one in conversation.everything() if one.abandoned][1:] == ["wait", "re b"]
    records += [*old_turn("c"), event("thread_rolled_back", num_turns=2)]
    assert typed(read(write(home, records, seconds_apart=0.01))) == ["a"]


def test_an_old_fork_is_not_charged_for_what_it_copied(home):
    def count(total):
        usage = {"total_token_usage": {"input_tokens": total}}
        return event("token_count", info={**usage, "last_token_usage": {"input_tokens": 10}})

    copied = [{"type": "session_meta", "payload": {"id": uuid(1)}}, *old_turn("a"), count(10)]
    own = [message("developer", "rules"), count(10), *old_turn("b"), count(20), count(20)]
    own = [{**record, "timestamp": "2026-12-01T00:00:00Z"} for record in own]
    path = write(home, copied + own, thread=2, seconds_apart=0.01, forked_from_id=uuid(1))
    conversation = read(path, parent_id=uuid(1), created_at=START + 200)
    assert (conversation.inherited_prompts(), conversation.usage().input_tokens) == (1, 10)
