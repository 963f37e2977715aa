"""A prompt is one prompt, whichever of grok's own lines lie between its chunks."""

import pytest

from grokview.store import Store
from grokview.store.model.progress import finish
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.search_text import read_batches
from tests.support import IMAGE, Handmade

BETWEEN = ["image_compressed", "image_dropped", "retry_state", "subagent_finished", "yet_unknown"]


def chunk(made, block, index):
    content = {"type": "text", "text": block} if isinstance(block, str) else block
    made.update("user_message_chunk", content=content, _meta={"promptIndex": index})


def with_split_prompt(cwd, kind="image_compressed"):
    made = Handmade(cwd)
    made.turn("First")
    made.prompt("Look")
    made.update(kind)
    chunk(made, IMAGE, 1)
    made.reply("Seen")
    made.end()
    made.turn("Next")
    return made


def prompts(conversation):
    entries = conversation.everything()
    return [(entry.text, len(entry.images)) for entry in entries if entry.starts_turn]


@pytest.mark.parametrize("kind", BETWEEN)
def test_a_line_between_the_chunks_leaves_one_prompt(tmp_path, kind):
    conversation = Store().conversation(with_split_prompt(tmp_path, kind).session)
    assert prompts(conversation) == [("First", 0), ("Look", 1), ("Next", 0)]
    assert conversation.warnings() == []


def test_every_tail_numbers_the_last_prompt_alike(tmp_path):
    made = with_split_prompt(tmp_path)
    last_turn = made.log.stat().st_size - LogIndex.of(made.directory).outline.spans[-1].start
    for length in range(last_turn, made.log.stat().st_size, 50):
        assert LogIndex.of_tail(made.directory, length).outline.prompt_count() == 3


def test_a_chunk_that_arrives_later_joins_its_prompt(tmp_path):
    made = Handmade(tmp_path)
    made.prompt("Look")
    made.update("image_dropped", notes=["Too small"])
    conversation = Store().conversation(made.session)
    assert prompts(conversation) == [("Look", 0)]
    *_, indexed = read_batches(made.directory, None)

    chunk(made, "closely", 0)
    finish(conversation.refresh())
    assert prompts(conversation) == [("Look closely", 0)]
    *_, added = read_batches(made.directory, indexed.bookmark.cursor)
    assert [document.text for document in added.documents] == ["Look closely", "Too small"]


@pytest.mark.parametrize("kind", ["turn_completed", "background_tasks"])
def test_a_later_prompt_with_the_same_index_is_another(tmp_path, kind):
    made = Handmade(tmp_path)
    made.prompt(IMAGE)
    made.update(kind)
    made.turn("Again", index=0)
    assert Store().conversation(made.session).prompt_count == 2


def test_a_rewind_says_when_grok_will_redraw_too_little(tmp_path):
    session = with_split_prompt(tmp_path).session
    past_it = Store().plan_rewind(session, 2)
    assert past_it.refusal is None
    assert any("counts #1 twice" in warning for warning in past_it.warnings)
    assert not any("twice" in warning for warning in Store().plan_rewind(session, 1).warnings)
