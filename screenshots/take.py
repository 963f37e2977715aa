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
from tests.driving import driving

_CELL_WIDTH = 12.2
_BACK = "left_square_bracket"


def _measured_in_cells(match):
    """Rich measures by characters, which squeezes the wide ones."""
    return f'textLength="{cell_len(html.unescape(match[2])) * _CELL_WIDTH:g}"{match[1]}{match[2]}'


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
    async with driving(size=(120, 19), store=store) as ui:
        await ui.sees("● Find the race", "1 prompt")
        await ui.press("a", "j")
        await ui.sees("Draft the release post", "The docs are built", "14 prompts")
        await asyncio.sleep(1)
        save(ui, "picker")
        live.cancel()
        await asyncio.wait([live])
        await ui.pilot.resize_terminal(120, 38)
        await ui.press("enter", _BACK, _BACK, _BACK, _BACK, "k")
        await ui.press(*"j" * 13)
        await ui.sees("abandoned branch", "compacted", "#3 you")
        save(ui, "timeline")
        await ui.pilot.resize_terminal(120, 19)
        await ui.press("r")
        await ui.sees("Conflicts (2)")
        await ui.press("j")
        await ui.sees("It will be merged")
        save(ui, "rewind")


with tempfile.TemporaryDirectory() as folder:
    os.environ["HOME"] = folder = os.path.realpath(folder)
    asyncio.run(take(write_demo(Path(folder)), Path(folder)))
