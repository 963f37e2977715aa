"""Screens close once, and leave nothing running."""

import asyncio

from textual import events

from grokview.screens.dialog.screen import question
from tests.driving import driving


async def open_dialog(ui, title, answers):
    dialog = question(ui.app.context, title, "Some text", {})
    await ui.app.push_screen(dialog, answers.append)
    await ui.sees(title)
    return dialog


async def test_a_screen_closes_once_and_only_when_it_is_on_top():
    async with driving() as ui:
        answers = []
        lower = await open_dialog(ui, "Lower", answers)
        upper = await open_dialog(ui, "Upper", answers)
        lower.dismiss("lower")
        assert ui.app.screen is upper
        upper.dismiss("upper")
        upper.dismiss("again")
        await ui.until(lambda: len(answers) == 2)
        assert (answers, ui.screen_name) == (["upper", "lower"], "PickerScreen")

        await open_dialog(ui, "Lower", answers)
        await open_dialog(ui, "Upper", answers)
        for kind in (events.MouseDown, events.MouseUp) * 2:  # outside the box
            ui.app.post_message(kind(None, 0, 0, 0, 0, 1, False, False, False, 0, 0))
        await ui.pilot.pause()
        await ui.sees("Lower")
        assert len(answers) == 3


async def test_nothing_of_a_screen_runs_once_it_is_closing():
    ran = []

    async def work():
        while True:
            await asyncio.sleep(0)
            ran.append(dialog.is_closed)

    async with driving() as ui:
        dialog = await open_dialog(ui, "First", [])
        dialog.attempt(work)
        await ui.until(lambda: ran)
        dialog.call_after_refresh(ran.append, True)
        dialog.dismiss()
        dialog.attempt(work)
        await ui.pilot.pause()

        dialog = await open_dialog(ui, "Second", [])  # this one goes with the app
        dialog.attempt(work)
    assert dialog.is_closed
    assert True not in ran


async def test_the_palette_runs_what_was_typed_however_fast_the_keys_come():
    async with driving() as ui:
        ui.burst("ctrl+p", *["pagedown"] * 5, *"Theme", "enter", "enter")
        await ui.sees("Search for themes")
        ui.burst(*["pagedown"] * 5, *"grokview-light", "enter", "enter")
        await ui.until(lambda: ui.app.theme == "grokview-light")
        await ui.until(lambda: ui.screen_name == "PickerScreen")
