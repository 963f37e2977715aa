import pytest

from grokview.store.model.progress import finish

FAILED = {"type": "Bash", "exit_code": 2}
PASSED = {"type": "Bash", "exit_code": 0}
STARTED = {"type": "BackgroundTaskStarted", "task_id": "t"}


@pytest.mark.parametrize(
    ("outputs", "task_exit_code", "expected"),
    [
        ([PASSED, FAILED, {"type": "Text"}, "text", 7], None, True),
        ([FAILED, PASSED], None, False),
        ([FAILED, STARTED], None, False),
        ([STARTED], 1, True),
        ([STARTED, PASSED], 1, False),
    ],
)
def test_only_a_turns_last_command_counts(outputs, task_exit_code, expected, made, store):
    made.prompt("Test")
    for output in outputs:
        made.call("tool", {}, rawOutput=output)
    made.update("task_backgrounded", task_id="t")
    made.end()
    made.turn("Later")
    if task_exit_code:
        made.update("task_completed", task_snapshot={"task_id": "t", "exit_code": task_exit_code})
    conversation = store.conversation_tail(made.session)
    finish(conversation.refresh())
    assert [turn.last_command_failed for turn in conversation.prompts()] == [expected, False]
