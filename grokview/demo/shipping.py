"""The demo's session with checkpoints: many changes to a few files, and a fork that differs."""

import shutil
from pathlib import Path

from grokview.demo.agent import Agent
from grokview.demo.clock import Clock
from grokview.demo.workspace import replace_in
from grokview.store import Session
from grokview.store.api import Store
from grokview.store.model.clock import rfc3339

_CODE = "shop/shipping.py"
_TESTS = "tests/test_shipping.py"
_FLAT_RATE = '''"""What it costs to send an order."""

from decimal import Decimal

from shop.utils import to_cents

FREE_FROM = Decimal("50.00")


def is_free(order):
    return order.subtotal >= FREE_FROM


def shipping(order):
    if is_free(order):
        return Decimal(0)
    return to_cents(Decimal("4.90"))
'''
_FIRST_TESTS = """from decimal import Decimal

from shop.shipping import shipping


def test_a_large_order_ships_free(order):
    assert shipping(order(subtotal=80)) == 0
"""
_WEIGHT_TEST = """

def test_each_started_kilo_counts(order):
    assert shipping(order(grams=1200)) == Decimal("5.50")
"""
_EDGE_TEST = """

def test_a_gift_card_weighs_nothing(order):
    assert shipping(order(grams=0)) == Decimal("3.10")
"""
_FLAT_PRICE = '    return to_cents(Decimal("4.90"))\n'
_BY_WEIGHT = """    kilos = order.grams // 1000
    return to_cents(Decimal("3.10") + kilos * Decimal("1.20"))
"""
_BY_ZONE = '    return to_cents(RATES.get(order.country, RATES["abroad"]))\n'
_RATES = """from decimal import Decimal

RATES = {"DE": Decimal("4.90"), "AT": Decimal("7.90"), "abroad": Decimal("14.90")}
"""
_FAILED = (
    "\x1b[31mFAILED\x1b[0m tests/test_shipping.py - assert Decimal('4.30') == Decimal('5.50')\n"
    "1 failed, 2 passed\n"
)
_TIDYING = (
    "mv shop/utils.py shop/money.py && rm -r legacy && "
    "sed -i 's/shop.utils/shop.money/' shop/shipping.py"
)


def _passed(count: int) -> str:
    return f"\x1b[32m{count} passed in 0.18s\x1b[0m\n"


async def write_shipping(store: Store, shop: Path) -> None:
    clock = Clock(minutes_ago=95)
    agent = Agent.begin(store, shop, "Add shipping costs", clock, has_checkpoints=True)
    _flat_rate(agent)
    session = agent.recording.session
    if (shop / ".git").exists():  # it is not, if git is not installed
        await agent.recording.close()
        await _fork_by_zone(store, session)
        agent = Agent.resume(store, session, clock, has_checkpoints=True)
    _by_weight(agent)
    replace_in(shop / _CODE, '"50.00"', '"60.00"')  # the user, between two prompts
    await _mend_rounding(store, agent, clock)
    _tidy_up(agent, shop)
    await agent.recording.close()


def _flat_rate(agent: Agent) -> None:
    agent.ask("Add shipping: $4.90 an order, and free from $50")
    agent.read("shop/utils.py", thought="There is a rounding helper already. Use that.")
    agent.create(_CODE, _FLAT_RATE)
    agent.create(_TESTS, _FIRST_TESTS)
    agent.run("pytest -q", _passed(2))
    agent.finish("`shipping(order)` charges a flat $4.90, and nothing from $50.")


def _by_weight(agent: Agent) -> None:
    agent.ask("Heavy parcels lose us money. Charge $3.10, plus $1.20 for each kilo begun")
    agent.edit(_CODE, _FLAT_PRICE, _BY_WEIGHT)
    agent.edit(_TESTS, "== 0\n", f"== 0\n{_WEIGHT_TEST}")
    agent.run("pytest -q", _FAILED, exit_code=1)
    agent.finish("Shipping now goes by weight, but **one test fails**: 1.2 kg counts as one kilo.")


async def _mend_rounding(store: Store, agent: Agent, clock: Clock) -> None:
    agent.ask("Round up, then. And have a subagent test the edge cases")
    agent.edit(_CODE, "from decimal", "import math\nfrom decimal")
    agent.edit(_CODE, "order.grams // 1000", "math.ceil(order.grams / 1000)")
    title = "Test shipping's edge cases"
    verdict = "Added a test for an order that weighs nothing."
    child = Agent.begin(store, agent.root, title, clock)
    child.ask(f"Add tests of the edge cases to {_TESTS}.")
    child.read(_CODE)
    child.edit(_TESTS, _WEIGHT_TEST, _WEIGHT_TEST + _EDGE_TEST)
    child.finish(verdict)
    await agent.take_over_from(child, title, verdict)
    agent.run("pytest -q", _passed(4))
    agent.finish("A kilo counts once it is begun, and all **4 tests pass**.")


def _tidy_up(agent: Agent, shop: Path) -> None:
    agent.ask("Tidy up: rename utils.py to money.py, and delete the legacy folder")
    with agent.running(_TIDYING):
        (shop / "shop/utils.py").rename(shop / "shop/money.py")
        shutil.rmtree(shop / "legacy")
        replace_in(shop / _CODE, "shop.utils", "shop.money")
    agent.run("pytest -q", _passed(4))
    agent.finish("`utils.py` is now `money.py`, and `legacy/` is gone, with its script and logo.")


async def _fork_by_zone(store: Store, parent: Session) -> None:
    fork = store.fork(parent, worktree=True).session
    clock = Clock(minutes_ago=80)
    now = rfc3339(clock())
    agent = Agent.resume(store, fork, clock, has_checkpoints=True)
    agent.recording.set_summary(
        created_at=now, forked_at=now, generated_title="Charge by country instead"
    )
    agent.ask("Parcels abroad lose us money. Charge by country")
    agent.create("shop/rates.py", _RATES)
    agent.edit(_CODE, "from shop.utils", "from shop.rates import RATES\nfrom shop.utils")
    agent.edit(_CODE, _FLAT_PRICE, _BY_ZONE)
    agent.run("pytest -q", _passed(2))
    agent.finish("Each country has its rate in `shop/rates.py`. Weight plays no part.")
    await agent.recording.close()
