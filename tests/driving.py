"""Runs the app without a terminal, and reads its screen."""

import asyncio
import contextlib
import os

from grokview.app import GrokView
from grokview.store import Store

_PATIENCE = 20


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips())

    @property
    def screen_name(self):
        return type(self.app.screen).__name__

    async def until(self, is_reached):
        for _ in range(_PATIENCE * 100):
            if is_reached():
                return
            await asyncio.sleep(0.01)
        raise AssertionError(f"The screen stayed at:\n{self.text}")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def told(self, text):
        await self.until(lambda: any(text in note.message for note in self.app._notifications))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def click_on(self, text, times=1):
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        await self.pilot.click(offset=(line.index(text), y), times=times)


@contextlib.asynccontextmanager
async def driving(session=None, size=(100, 30), store=None, **options):
    store = store or Store(directory=os.getcwd())
    async with GrokView(store, session, **options).run_test(size=size) as pilot:
        yield Driver(pilot)
