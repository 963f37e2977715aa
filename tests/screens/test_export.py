"""The export screen."""

from pathlib import Path

from tests.driving import driving


async def test_secrets_are_listed_and_masked_and_the_user_says_where_the_file_goes(made, home):
    made.turn("A_PASSWORD=hunter22 B_PASSWORD=harmless1")
    made.turn("Thanks")
    (home / "taken.html").write_text("mine")
    async with driving(size=(80, 24)) as ui:
        await ui.press("e")
        await ui.sees("value of A_PASSWORD", "3 of 3 masked")
        assert "hunter22" not in ui.text
        ui.burst("G", "space", "p", "0", "enter")
        await ui.sees("2 of 3 masked", "Prompts  #0")
        ui.burst("h", *"~/taken.html", "enter")
        await ui.sees("Replace it?")
        await ui.press("escape")
        await ui.sees("Save as")
        ui.burst("ctrl+u", *"~/nowhere/a", "enter")
        await ui.sees("Cannot write")
        ui.burst("ctrl+u", "enter")
        await ui.until(lambda: ui.app.clipboard.endswith(".html"))
    page = Path(ui.app.clipboard).read_text()
    assert "A_PASSWORD=[REDACTED-1] B_PASSWORD=harmless1" in page
    assert "Thanks" not in page
    assert (home / "taken.html").read_text() == "mine"
