"""The plan-mode reminder that grok puts ahead of a prompt. It goes when that prompt goes."""

from grokview.store.sources.grok.chat.items import Item

_OPENING = "<system-reminder>\n"
_OF_PLAN_MODE = ("Plan mode is active.", "Plan mode is still active.", "## Returning to Plan Mode")
_OF_ITS_END = "You have exited plan mode."


def without_mode_reminder(items: list[Item], grok_will_remind: bool) -> list[Item]:
    """Return a history that was cut at a prompt, less that prompt's reminder.

    Word of the mode's end stays unless grok will send another, since the model hears it only once.
    """
    wordings = (*_OF_PLAN_MODE, _OF_ITS_END) if grok_will_remind else _OF_PLAN_MODE
    for position in reversed(range(len(items))):
        item = items[position]
        if item.reason != "system_reminder" or item.prompt_index is not None:
            break
        if item.text.removeprefix(_OPENING).startswith(wordings):
            return items[:position] + items[position + 1 :]
    return items
