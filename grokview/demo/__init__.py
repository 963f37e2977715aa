"""Made-up sessions in a made-up workspace, written through the store and streamed live."""

import asyncio
from pathlib import Path

from grokview.app import GrokView
from grokview.demo.live import stream_live_session
from grokview.demo.sessions import write_sessions
from grokview.store.api import NO_OTHER_TOOLS, Store


def demo_store(home: Path) -> Store:
    """Return a store that keeps everything under `home`, its cache and journal included."""
    return Store(
        home,
        cache_dir=home / "grokview/cache",
        state_dir=home / "grokview/state",
        directory=home / "shop",
        foreign_limit=NO_OTHER_TOOLS,
    )


def write_demo(home: Path) -> Store:
    asyncio.run(write_sessions(demo_store(home), home))
    return demo_store(home)


def run_demo(home: Path) -> int:
    app = GrokView(write_demo(home))

    async def run() -> None:
        live = asyncio.create_task(stream_live_session(app.context.store, home / "shop"))
        try:
            await app.run_in_terminal()
        finally:
            live.cancel()
            await asyncio.wait([live])

    asyncio.run(run())
    return app.return_code or 0
