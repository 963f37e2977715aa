"""The demo's running session."""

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
    """Write a session a little at a time, until cancelled."""
    agent = Agent.begin(store, shop, "Find the race in stock reservations", time.time)
    async with agent.recording:
        agent.ask("We sometimes sell more than we have in stock. Find the race")
        await asyncio.sleep(1)
        agent.read("shop/stock.py", "A read, then a write, with no lock between them?")
        await _say_slowly(agent, _OPENING)
        for round_number in itertools.count(1):
            await asyncio.sleep(_ROUND_SECONDS)
            agent.ask("Run the stress test again", "scheduler_fired")
            await asyncio.sleep(1)
            orders = 500 * round_number
            agent.run(f"python stress.py --orders {orders}", f"{orders} orders, 0 oversold\n")
            await _say_slowly(
                agent, f"Round {round_number}: **{orders:,} orders** at once, and none oversold."
            )


async def _say_slowly(agent: Agent, text: str) -> None:
    for word in text.split(" "):
        await asyncio.sleep(_WORD_SECONDS)
        agent.stream(f"{word} ")
    agent.finish()
