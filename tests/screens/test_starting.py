"""What the first screen can count on."""

from grokview.app import GrokView
from grokview.screens.picker.screen import PickerScreen
from tests.driving import driving


async def test_background_work_starts_after_a_frame_has_been_shown(monkeypatch):
    happened = []

    def display(app, screen, update):
        if update is not None and isinstance(screen, PickerScreen):
            happened.append("thrown away" if app._batch_count else "shown")

    monkeypatch.setattr(GrokView, "_display", display)
    monkeypatch.setattr(PickerScreen, "_start_watching", lambda _: happened.append("work"))
    async with driving() as ui:
        await ui.until(lambda: "work" in happened)
    assert happened[0] == "shown"
    assert "thrown away" not in happened
