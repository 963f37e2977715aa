def told(store, made):
    (turn,) = store.conversation(made.session).turns()
    return [(entry.kind, entry.text) for entry in turn.entries()[1:]]


def test_a_reply_that_broke_off_is_parted_from_its_retry(made, store):
    made.prompt("Go")
    made.update("retry_state", type="retrying", reason="Dropped")
    made.update("agent_message_chunk", content={"type": "text", "text": "Half aWhole reply"})
    made.item("assistant", content="Whole reply")
    made.end()
    expected = [("event", "Dropped"), ("event", "Half a"), ("assistant", "Whole reply")]
    assert told(store, made) == expected


def test_a_blocked_prompt_is_told_once(made, store):
    made.turn("Go")
    status = {"status": "failed", "error": "blocked: no", "blocked": True}
    made.update("hook_execution", event_name="user_prompt_submit", runs=[{"status": status}])
    made.update("hook_annotation", message="Prompt blocked by guard: no")
    made.end("cancelled")
    assert told(store, made) == [("assistant", "Done."), ("event", "Prompt blocked by guard: no")]
