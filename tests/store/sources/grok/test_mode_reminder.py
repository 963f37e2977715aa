"""Which reminder goes with a dropped prompt."""

from grokview.store.sources.grok.chat.items import user_item
from grokview.store.sources.grok.state.mode_reminder import without_mode_reminder


def reminder(text):
    return user_item(f"<system-reminder>\n{text}", synthetic_reason="system_reminder")


def test_only_the_last_reminder_of_the_mode_goes():
    items = [reminder("Plan mode is active."), reminder("Plan mode is active."), reminder("Other")]
    assert without_mode_reminder(items, grok_will_remind=False) == [items[0], items[2]]


def test_the_reminder_of_an_earlier_prompt_stays():
    items = [reminder("Plan mode is active."), user_item("Plan mode is active.", prompt_index=0)]
    assert without_mode_reminder(items, grok_will_remind=True) == items


def test_word_of_the_end_goes_only_if_grok_will_repeat_it():
    items = [reminder("You have exited plan mode.")]
    assert without_mode_reminder(items, grok_will_remind=False) == items
    assert without_mode_reminder(items, grok_will_remind=True) == []
