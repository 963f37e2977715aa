"""Sets the monkey loose on the demo's sessions, and checks what must hold whatever it does."""

import asyncio
import contextlib
import inspect

from grokview.app import GrokView
from grokview.demo import demo_store
from grokview.demo.live import stream_live_session
from grokview.demo.sessions import write_sessions
from grokview.screens.keymap import Action, Where
from tests.driving import Driver
from tests.monkey.moves import Moves

_MOST_ESCAPES = 200
_PAUSES = (0, 0, 0, 0.002, 0.002, 0.03)  # seconds; most moves come before the last has had effect


class WatchedApp(GrokView):
    """It notes each confirmation, and does not quit."""

    _BASE_PATH = inspect.getfile(GrokView)  # where the stylesheets are
    confirmations = 0
    ignored = ()  # actions

    async def action_perform(self, action_id):
        if Action.with_id(action_id) in self.ignored:
            return
        if action_id == Action.CONFIRM.id:
            self.confirmations += 1
        await super().action_perform(action_id)

    def exit(self, *_arguments, **_options):
        pass


class Monkey:
    def __init__(self, ui, workspace, seed):
        self.ui = ui
        self.app = ui.app
        self.moves = Moves(ui.app, seed)
        self._workspace = workspace
        self._files = self._read_workspace()

    @property
    def where(self):
        return getattr(self.app.screen, "WHERE", None)

    async def until(self, is_reached):
        await self.ui.until(lambda: self.app.crash or is_reached())
        if self.app.crash:
            raise self.app.crash

    async def catch_up(self):
        """Wait until the app has read every event so far."""
        done = asyncio.Event()
        self.app.call_later(done.set)
        await self.until(done.is_set)

    async def perform(self, action):
        self.moves.press(self.app.context.keymap.keys(action)[0])
        await self.catch_up()

    async def play(self, count):
        for _ in range(count):
            self.moves.make_one()
            if pause := self.moves.dice.choice(_PAUSES):
                await asyncio.sleep(pause)
                await self.catch_up()

    async def show_at(self, width, height):
        """Resize, and wait for something to be on screen."""
        self.moves.resize(width, height)
        await self.catch_up()
        await self.until(lambda: self.app.screen._compositor.size == (width, height))
        is_legible = width >= 20 and height >= 5
        await self.until(lambda: self.ui.text.strip() or not is_legible)

    async def go_home(self):
        """Check that the back key leads to the picker, and that only confirming changed a file."""
        await self.catch_up()
        for _ in range(_MOST_ESCAPES):
            if self.where == Where.PICKER and self.is_at_rest():
                break
            if self.where == Where.PICKER:
                await asyncio.sleep(0.05)
            else:
                await self.perform(Action.BACK)
        assert self.where == Where.PICKER, f"A dead end at {self.app.screen}:\n{self.ui.text}"
        assert len(self.app.screen_stack) == 2
        for _ in range(3):  # out of the field, the search and the marks
            await self.perform(Action.BACK)
        files = self._read_workspace()
        assert files == self._files or self.app.confirmations, "A file changed unconfirmed"
        self._files = files
        self.app.confirmations = 0

    def is_at_rest(self):
        """Return whether the screen is drawn, and no job is running."""
        is_drawn = self.app.screen.is_mounted and not self.app.screen._callbacks
        return is_drawn and not self.app.context.jobs._running

    def _read_workspace(self):
        paths = [path for path in self._workspace.rglob("*") if ".git" not in path.parts]
        return {path: path.read_bytes() for path in paths if path.is_file()}


@contextlib.asynccontextmanager
async def loose_monkey(home, seed):
    """Yield a monkey at the picker, while a session streams. An error lists its last moves."""
    await write_sessions(demo_store(home), home)
    store = demo_store(home)
    stream = asyncio.create_task(stream_live_session(store, home / "shop"))
    strays = []
    asyncio.get_running_loop().set_exception_handler(lambda _loop, stray: strays.append(stray))
    monkey = None
    try:
        async with WatchedApp(store).run_test(notifications=True) as pilot:
            assert not pilot.app._driver.can_suspend  # so no editor or agent can be started
            monkey = Monkey(Driver(pilot), home / "shop", seed)
            yield monkey
        assert strays == []
    except Exception as error:
        error.add_note(f"Seed {seed}. The last moves: {monkey.moves.log[-40:] if monkey else []}")
        raise
    finally:
        stream.cancel()
        await asyncio.wait([stream])
