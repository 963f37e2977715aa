"""Runs the app without a terminal, and reads its screen."""

import asyncio
import contextlib
import os

from textual import events
from textual.keys import _character_to_key

from grokview.app import GrokView
from grokview.store import Store

_PATIENCE_SECONDS = 20
_LOOKS_A_SECOND = 100


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips())

    @property
    def screen_name(self):
        return type(self.app.screen).__name__

    async def until(self, is_reached):
        for _ in range(_PATIENCE_SECONDS * _LOOKS_A_SECOND):
            if is_reached():
                return
            await asyncio.sleep(1 / _LOOKS_A_SECOND)
        raise AssertionError(f"The screen stayed at:\n{self.text}")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def told(self, text):
        await self.until(lambda: any(text in note.message for note in self.app._notifications))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    def burst(self, *keys):
        """Send keys all at once, as a terminal can. `press` lets the app rest after each."""
        for key in keys:
            if len(key) == 1:
                self.app.post_message(events.Key(_character_to_key(key), key))
            else:
                self.app.post_message(events.Key(key, None))

    def paste(self, text):
        self.app.post_message(events.Paste(text))

    async def click_on(self, text, times=1):
        for y, line in enumerate(self.text.split("\n")):
            if text in line:
                await self.pilot.click(offset=(line.index(text), y), times=times)
                return
        raise AssertionError(f"{text!r} is not on the screen:\n{self.text}")


@contextlib.asynccontextmanager
async def driving(session=None, size=(100, 30), store=None, **options):
    store = store or Store(directory=os.getcwd())
    async with GrokView(store, session, **options).run_test(size=size) as pilot:
        yield Driver(pilot)
