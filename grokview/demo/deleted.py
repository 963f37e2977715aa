"""A session that has been deleted, so that the demo's trash has something to restore."""

from pathlib import Path

from grokview.demo.agent import Agent
from grokview.demo.clock import MINUTES_PER_DAY, Clock
from grokview.store.api import Store


async def write_deleted(store: Store, shop: Path) -> None:
    clock = Clock(minutes_ago=4 * MINUTES_PER_DAY)
    agent = Agent.begin(store, shop, "Should prices be floats?", clock)
    agent.ask("Would the cart be simpler with floats instead of Decimal?")
    agent.read("shop/cart.py")
    agent.finish("A little, but `0.1 + 0.2` would then reach a receipt. Keep `Decimal`.")
    await agent.recording.close()
    store.delete(agent.recording.session)
