"""Renaming, pinning and deleting in the picker, and the trash."""

from tests.driving import driving
from tests.support import Handmade


async def test_tidying_up(home, store):
    for title in ("First", "Second", "Third"):
        Handmade(home, title).turn("Hello")
    async with driving(size=(80, 24)) as ui:
        await ui.sees("First", "Second", "Third")
        await ui.press("n", "ctrl+u", *"New", "enter")
        await ui.told("Renamed to New.")
        await ui.press("p")
        assert store.pinned_ids() == {store.find("New").id}

        await ui.press("g", "m", "G", "m", "x")
        await ui.told("Moved 2 sessions")
        await ui.press("T")
        await ui.sees("Trash", "2 sessions")
        await ui.press("enter")
        await ui.sees("1 session (")
        await ui.press("e")
        await ui.sees("Destroy 1 session", "cannot be undone")
        assert len(store.trash()) == 1
        await ui.press("y")
        await ui.sees("The trash is empty.")
        assert (len(store.sessions()), store.trash()) == (2, [])
