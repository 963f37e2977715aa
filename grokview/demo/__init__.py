"""Made-up sessions in a made-up workspace, written through the store and streamed live."""

import asyncio
from pathlib import Path

from grokview.app import GrokView
from grokview.demo.live import stream_live_session
from grokview.demo.sessions import write_sessions
from grokview.store.browser import Browser
from grokview.store.catalog.project import Project
from grokview.store.foreign.stores import ForeignStores
from grokview.store.places import Places


def demo_store(home: Path) -> Browser:
    """Everything, its cache and its journal included, lies under `home`."""
    places = Places(home, home / "grokview/cache", home / "grokview/state")
    return Browser(places, Project(str(home / "shop")), ForeignStores(str(home), limit=0))


def write_demo(home: Path) -> Browser:
    asyncio.run(write_sessions(demo_store(home), home))
    return demo_store(home)


def run_demo(home: Path) -> int:
    app = GrokView(write_demo(home))

    async def run() -> None:
        live = asyncio.create_task(stream_live_session(app.context.store, home / "shop"))
        try:
            await app.run_async()
        finally:
            live.cancel()
            await asyncio.wait([live])

    asyncio.run(run())
    return app.return_code or 0
