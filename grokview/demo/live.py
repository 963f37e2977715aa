"""The demo's running sessions: one that works, and one that needs you."""

import asyncio
import itertools
import time
from pathlib import Path

from grokview.demo.agent import Agent
from grokview.store import Store

_OPENING = (
    "Two orders can both read the same stock level before either writes it back. "
    "`reserve()` should check and subtract in one step:\n\n"
    "```sql\nUPDATE items SET stock = stock - :count\nWHERE id = :id AND stock >= :count\n```\n\n"
    "I'll keep the stress test running, and report on each round."
)
_WORD_SECONDS = 0.06
_ROUND_SECONDS = 6


async def stream_live_session(store: Store, shop: Path) -> None:
    """Write both sessions a little at a time, until cancelled."""
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_wait_for_permission(store, shop))
        tasks.create_task(_keep_working(store, shop))


async def _wait_for_permission(store: Store, shop: Path) -> None:
    agent = Agent.begin(store, shop, "Upgrade the ORM", time.time)
    async with agent.recording:
        agent.ask("Upgrade the ORM to 2.0, and check that a clean build still works")
        agent.read("shop/stock.py", "First, how the queries are written today.")
        with agent.asking_to_run("rm -rf build", "The old build has the 1.4 stubs in it."):
            await asyncio.Event().wait()


async def _keep_working(store: Store, shop: Path) -> None:
    agent = Agent.begin(store, shop, "Find the race in stock reservations", time.time)
    async with agent.recording:
        agent.ask("We sometimes sell more than we have in stock. Find the race")
        await asyncio.sleep(1)
        agent.read("shop/stock.py", "A read, then a write, with no lock between them?")
        await _say_slowly(agent, _OPENING)
        for round_number in itertools.count(1):
            agent.ask("Run the stress test again", "scheduler_fired")
            await asyncio.sleep(1)
            orders = 500 * round_number
            command = f"python stress.py --orders {orders}"
            with agent.running(command, f"{orders} orders, 0 oversold\n"):
                await asyncio.sleep(_ROUND_SECONDS)
            await _say_slowly(
                agent, f"Round {round_number}: **{orders:,} orders** at once, and none oversold."
            )


async def _say_slowly(agent: Agent, text: str) -> None:
    for word in text.split(" "):
        await asyncio.sleep(_WORD_SECONDS)
        agent.stream(f"{word} ")
    agent.finish()
