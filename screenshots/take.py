"""Takes the README's pictures of the demo. Run it with `make screenshots`."""

import asyncio
import html
import os
import re
import tempfile
from pathlib import Path

from rich.cells import cell_len

from grokview.demo import write_demo
from grokview.demo.live import stream_live_session
from grokview.screens.keymap import Action
from tests.driving import driving

_CELL_WIDTH = 12.2


def _measured_in_cells(match):
    """Return a text with its length in cells. Rich counts characters, which squeezes wide ones."""
    rest_of_tag, text = match.groups()
    length = cell_len(html.unescape(text)) * _CELL_WIDTH
    return f'textLength="{length:g}"{rest_of_tag}{text}'


async def perform(ui, action, times=1):
    key = ui.app.context.keymap.name(action)
    for _ in range(times):
        await ui.press(key)


def save(ui, name):
    picture = ui.app.export_screenshot(title="grokview", simplify=True)
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)  # it loads nothing
    picture = picture.replace(
        "Fira Code, monospace", "Menlo, DejaVu Sans Mono, Consolas, monospace"
    )
    picture = picture.replace(os.environ["HOME"], "/home/dev")
    picture = re.sub(r'textLength="[\d.]+"([^>]*>)([^<]*)', _measured_in_cells, picture)
    (Path(__file__).parent / f"{name}.svg").write_text(picture, "utf-8")


async def take(store, home):
    live = asyncio.create_task(stream_live_session(store, home / "shop"))
    async with driving(size=(140, 22), store=store) as ui:
        await ui.sees("● Find the race", "needs you")
        await perform(ui, Action.SCOPE)
        await ui.sees("orders-api")
        await perform(ui, Action.DOWN, times=2)
        await ui.sees("The docs are built", "14 prompts")
        await asyncio.sleep(2)
        save(ui, "picker")
        live.cancel()
        await asyncio.wait([live])
        await ui.pilot.resize_terminal(120, 38)
        await perform(ui, Action.OPEN)
        await ui.sees("#3 Clamp", "4 files")
        await perform(ui, Action.PREVIOUS_PROMPT, times=3)
        await asyncio.sleep(2)
        save(ui, "timeline")
        await ui.pilot.resize_terminal(120, 24)
        await perform(ui, Action.NEXT_PROMPT)
        await perform(ui, Action.REWIND)
        await ui.sees("Conflicts (2)")
        await perform(ui, Action.DOWN)
        await ui.sees("It will be merged")
        save(ui, "rewind")


async def take_changes(store):
    async with driving(store.find("Add shipping costs"), size=(120, 20), store=store) as ui:
        await ui.sees("#3 you")
        await perform(ui, Action.CHANGES)
        await ui.sees("you, between prompts", "by: mv")
        await perform(ui, Action.NEXT_PANE)
        await perform(ui, Action.BOTTOM)
        await asyncio.sleep(1)
        save(ui, "changes")


with tempfile.TemporaryDirectory() as folder:
    demo_home = Path(folder).resolve()
    os.environ["HOME"] = str(demo_home)
    os.environ["COLORTERM"] = "truecolor"
    demo = write_demo(demo_home)
    asyncio.run(take_changes(demo))
    asyncio.run(take(demo, demo_home))
