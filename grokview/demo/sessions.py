"""The demo's finished sessions."""

from pathlib import Path

from grokview.demo.agent import Agent
from grokview.demo.api_project import write_api
from grokview.demo.clock import MINUTES_PER_DAY, Clock
from grokview.demo.deleted import write_deleted
from grokview.demo.shipping import write_shipping
from grokview.demo.workspace import COUPONS, commit, make_workspace, replace_in
from grokview.store import Session
from grokview.store.api import Store
from grokview.store.model.clock import rfc3339

_CAUSE = """## Cause

`total()` subtracts the discount **without a floor**:

```python
def total(lines, discount=0):
    return subtotal(lines) - discount
```

| cart | coupon | total |
|---:|---:|---:|
| $30.00 | $20.00 | $10.00 |
| $10.00 | $20.00 | **-$10.00** |"""
_PASSED = "\x1b[32m....                                  [100%]\n4 passed in 0.21s\x1b[0m\n"
_FAILED = "\x1b[31mFAILED\x1b[0m tests/test_cart.py - assert -10 == 0\n1 failed, 3 passed\n"
_NIGHTS = 11  # on which the import has been checked since
_FIRST_NIGHT_OF_PRUNING = 8  # grok then drops the profile, which is ten prompts old
_IMPORTER_MINUTES_AGO = _NIGHTS * MINUTES_PER_DAY + 190


async def write_sessions(store: Store, home: Path) -> None:
    home.mkdir(0o700, parents=True, exist_ok=True)
    shop = home / "shop"
    make_workspace(shop)
    await write_deleted(store, shop)
    await _blog(store, home / "blog")
    await write_api(store, home / "orders-api")
    await _importer(store, shop)
    commit(shop, "Import in batches", minutes_ago=_IMPORTER_MINUTES_AGO - 30)
    await _tax(store, shop)
    await _receipts(store, shop)
    commit(shop, "Show prices with two decimals", minutes_ago=60 * 26)
    await write_shipping(store, shop)
    commit(shop, "Charge for shipping by weight", minutes_ago=60)
    cart = await _cart(store, shop)
    await _fork_of_cart(store, cart)
    # The user has since changed two of the files that grok edited: one mergeably, one not.
    replace_in(shop / "shop/cart.py", 'Decimal("0.20")', 'Decimal("0.21")')
    replace_in(shop / "README.md", "Totals are never negative.", "A total is never below zero.")


async def _cart(store: Store, shop: Path) -> Session:
    clock = Clock(minutes_ago=26)
    agent = Agent.begin(store, shop, "Fix negative cart totals", clock)
    agent.inject("<system-reminder>\nThe working tree is clean.\n</system-reminder>")
    agent.ask("Checkout shows a negative total when the coupon is bigger than the cart. Why?")
    agent.read("shop/cart.py", thought="The total is computed in the cart module. Read that first.")
    agent.run("pytest -q", _FAILED, exit_code=1)
    agent.finish(_CAUSE)

    agent.ask("Just raise an error when the coupon is too big")
    agent.edit(
        "shop/cart.py",
        "    return subtotal(lines) - d",
        "    assert discount <= subtotal(lines)\n    return subtotal(lines) - d",
    )
    agent.finish("`total()` now fails on a coupon that is bigger than the cart.")
    await agent.recording.close()
    session = agent.recording.session
    store.rewind(store.plan_rewind(session, before=1), clock=clock)

    agent = Agent.resume(store, session, clock)
    agent.ask("Run the slow integration suite first")
    agent.run("make integration", output=None, seconds=74)
    agent.finish(stop_reason="cancelled")

    agent.ask("Never mind. Have a subagent look for other rounding mistakes")
    await _review(store, agent, clock)
    agent.finish("The review found nothing else: all the arithmetic is in `Decimal`.")
    await agent.compact(
        "A coupon bigger than the cart makes `total()` in shop/cart.py negative. A review found "
        "no other rounding mistakes. Nothing has been changed yet."
    )
    _fix_cart(agent)
    await agent.recording.close()
    return session


def _fix_cart(agent: Agent) -> None:
    agent.ask("Clamp the total at zero, and refuse expired coupons")
    agent.plan(in_progress=["Clamp the total"], pending=["Check expiry", "Run the tests"])
    floor = "max(subtotal(lines) - discount, Decimal(0))"
    agent.edit(
        "shop/cart.py",
        "subtotal(lines) - discount",
        floor,
        thought="max() with a Decimal zero keeps the type.",
    )
    agent.create("shop/coupons.py", COUPONS)
    agent.inject("Mention both rules in the README too", "interjection")
    agent.edit(
        "README.md", "shop.\n", "shop.\n\nTotals are never negative. Expired coupons are refused.\n"
    )
    agent.say("Both rules are in.")
    agent.inject("Stop hook feedback:\n- Run the tests first\n", "stop_hook_feedback")
    agent.edit(
        "tests/test_cart.py",
        "== 0\n",
        "== 0\n\n\ndef test_big_coupon():\n    assert total([], discount=20) == 0\n",
    )
    agent.run("pytest -q", _PASSED)
    agent.plan(completed=["Clamp the total", "Check expiry", "Run the tests"])
    agent.run("mkdocs build &", "Started in the background.")
    agent.finish(
        "The total never goes below zero, expired coupons are refused, and **4 tests pass**."
    )
    agent.wait(8)
    agent.ask(
        "<system-reminder>\nBackground task finished (exit 0)\n</system-reminder>",
        "task_completed",
    )
    agent.finish("The docs are built.\n\n- `shop/cart.py`: the floor\n- `shop/coupons.py`: expiry")


async def _review(store: Store, parent: Agent, clock: Clock) -> None:
    title = "Review money handling"
    verdict = "No rounding mistakes: every amount is a Decimal."
    child = Agent.begin(store, parent.root, title, clock)
    child.ask("Review shop/ for rounding mistakes. Change nothing.")
    child.read("shop/cart.py")
    child.read("shop/receipt.py")
    child.finish(verdict)
    await parent.take_over_from(child, title, verdict)


async def _fork_of_cart(store: Store, cart: Session) -> None:
    fork = store.fork(cart, before=1).session
    clock = Clock(minutes_ago=12)
    now = rfc3339(clock())
    agent = Agent.resume(store, fork, clock)
    agent.recording.set_summary(
        created_at=now, forked_at=now, generated_title="Try store credit instead"
    )
    agent.ask("What if the rest of the coupon became store credit?")
    agent.finish(
        "It would need a `credit` column and a rule for refunds:\n\n1. Credit is spent before "
        "any coupon\n2. A refund returns credit, not cash\n\n"
        "That is a day's work; a floor is one line."
    )
    await agent.recording.close()


async def _importer(store: Store, shop: Path) -> None:
    clock = Clock(_IMPORTER_MINUTES_AGO)
    agent = Agent.begin(store, shop, "Speed up the CSV import", clock, branch="perf/csv")
    agent.inject("Goal: import 100,000 rows in under 5 seconds.", "goal_setup")
    agent.ask("The nightly import takes 40 minutes. Profile it")
    agent.read("shop/importer.py")
    profile = "".join(
        f"{1000 // n:>8} calls  {24 / n:>7.2f}s  database.py:{n}\n" for n in range(1, 120)
    )
    command = "python -m cProfile -s cumtime import.py --rows 1000"
    agent.run(command, profile, thought="One insert a row?", seconds=25)
    agent.finish("Nearly all the time goes on one `INSERT` and one commit for each row.")
    agent.ask("Insert in batches")
    old = '    for row in csv.DictReader(open(path)):\n        database.insert("products", row)'
    new = '    database.insert_many("products", csv.DictReader(open(path)))'
    agent.edit("shop/importer.py", old, new)
    agent.inject("The database was briefly locked. Try the command again.", "auto_recovery")
    agent.finish("Rows now go in as one batch.")
    agent.ask("The goal is not met yet: no timing has been shown.", "goal_classifier_nudge")
    agent.run("time python import.py", "real 0m3.8s\n", seconds=3.8)
    agent.finish("**3.8 seconds** for 100,000 rows.")
    for night in range(1, _NIGHTS + 1):
        agent.wait(60 * MINUTES_PER_DAY)
        agent.ask("Check last night's import", "scheduler_fired")
        if night >= _FIRST_NIGHT_OF_PRUNING:
            await agent.recount()
        agent.run(
            "tail -1 import.log", f"imported {100_000 + 37 * night:,} rows in 3.{night % 10}s\n"
        )
        agent.finish("The import was fine.")
    await agent.recording.close()


async def _tax(store: Store, shop: Path) -> None:
    clock = Clock(minutes_ago=4 * MINUTES_PER_DAY + 75)
    agent = Agent.begin(store, shop, "Explain how tax is rounded", clock, model="grok-code-fast")
    agent.ask("Is tax rounded for each line, or for the whole cart?")
    agent.search("TAX_RATE")
    agent.read("shop/cart.py")
    agent.read("shop/utils.py")
    agent.finish("Neither: `tax()` works on the whole cart, and never calls `to_cents()`.")
    await agent.recording.close()


async def _receipts(store: Store, shop: Path) -> None:
    clock = Clock(minutes_ago=60 * 27)
    agent = Agent.begin(store, shop, "收据上的价格保留两位小数", clock, model="grok-code-fast")
    agent.ask("收据上的价格显示成 $3.5，请改成两位小数")
    agent.edit(
        "shop/receipt.py",
        "{amount}",
        "{amount:.2f}",
        thought="formatPrice in the front end does the same.",
    )
    agent.finish("已修改 `format_price`：现在显示为 $3.50。")
    await agent.recording.close()


async def _blog(store: Store, blog: Path) -> None:
    blog.mkdir(0o700, parents=True, exist_ok=True)
    clock = Clock(minutes_ago=6 * MINUTES_PER_DAY + 200)
    agent = Agent.begin(store, blog, "Draft the release post", clock, model="grok-4")
    agent.ask("Draft a short post about the new coupon rules")
    agent.create("coupons.md", "# Coupons, simplified\n\nA coupon now covers at most your cart.\n")
    agent.finish("The draft is in `coupons.md`.")
    await agent.recording.close()
