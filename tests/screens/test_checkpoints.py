"""Turning checkpoints on and off, and what a preview shows of them."""

from dataclasses import replace

from grokview.demo import demo_store
from grokview.demo.shipping import write_shipping
from grokview.demo.workspace import make_workspace
from grokview.screens.preview.rewind import RewindScreen
from grokview.store.operations import hook_file
from tests.driving import driving
from tests.support import shell


def run_from_palette(ui, title):
    commands = ui.app.get_system_commands(ui.app.screen)
    (command,) = [command for command in commands if command.title == title]
    command.callback()


async def test_a_preview_offers_them_and_the_palette_turns_them_off(store, workspace, monkeypatch):
    monkeypatch.setattr(hook_file, "why_hook_cannot_load", lambda: None)
    async with store.record(workspace) as recording:
        recording.prompt("Clean up")
        shell(recording, "rm -rf build")
    async with driving(recording.session, size=(80, 24)) as ui:
        await ui.sees("Clean up")
        await ui.press("r")
        await ui.sees("C turns on checkpoints", "whose effects stay")
        await ui.press("C")
        await ui.sees("Turn checkpoints on?", ".env", "30 days", "already open")
        assert not store.has_checkpoints_on()
        await ui.press("y")
        await ui.told("Checkpoints are on")
        assert store.has_checkpoints_on()
        await ui.until(lambda: "C turns on" not in ui.text)
        run_from_palette(ui, "Turn checkpoints off")
        await ui.sees("Checkpoints are off")
        assert not store.has_checkpoints_on()
        run_from_palette(ui, "Checkpoints: status")
        await ui.sees("None is stored", "C turn on")


async def test_the_demo_rewinds_a_command_that_renamed_and_deleted_files(home):
    shop = home / "demo/shop"
    store = demo_store(shop.parent)
    make_workspace(shop)
    originals = [shop / "shop/utils.py", *(shop / "legacy").iterdir()]
    before = [(path.read_bytes(), path.stat().st_mode) for path in originals]
    await write_shipping(store, shop)
    assert not any(path.exists() for path in originals)
    plan = store.plan_rewind(store.find("Add shipping costs"))
    caveats = tuple(f"{'A long caveat. ' * 8}End of {number}." for number in range(4))
    async with driving(size=(80, 24), store=store) as ui:
        await ui.app.push_screen(RewindScreen(ui.app.context, replace(plan, warnings=caveats)))
        await ui.sees("Clean (5)", "legacy/logo.gif  $ mv shop/utils.py", "by: mv", "End of 3.")
        assert "turns on checkpoints" not in ui.text
        await ui.press("h", "G")
        await ui.sees("$ pytest -q")
        await ui.press("y")
        await ui.told("Rewound")
    assert [(path.read_bytes(), path.stat().st_mode) for path in originals] == before
    assert not (shop / "shop/money.py").exists()
    assert '"60.00"' in (shop / "shop/shipping.py").read_text()
    assert not (home / ".grok").exists()
