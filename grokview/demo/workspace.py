"""The small shop that the demo's sessions work on."""

import os
import shutil
import subprocess
from pathlib import Path

_CART = '''"""Shopping cart totals."""

from decimal import Decimal

TAX_RATE = Decimal("0.20")


def subtotal(lines):
    return sum(line.price * line.quantity for line in lines)


def tax(lines):
    return subtotal(lines) * TAX_RATE


def total(lines, discount=0):
    return subtotal(lines) - discount
'''
COUPONS = '''"""Coupons."""


def is_valid(coupon, today):
    return today <= coupon.expires
'''
_IMPORTER = '''"""Loads the supplier's catalogue."""

import csv


def import_products(path, database):
    for row in csv.DictReader(open(path)):
        database.insert("products", row)
'''
_TESTS = "from shop.cart import total\n\n\ndef test_empty_cart():\n    assert total([]) == 0\n"
_FILES = {
    "README.md": "# Shop\n\nA small web shop.\n",
    "AGENTS.md": "Money is always Decimal. Run `pytest -q` before you finish.\n",
    "shop/cart.py": _CART,
    "shop/importer.py": _IMPORTER,
    "shop/receipt.py": 'def format_price(amount):\n    return f"${amount}"\n',
    "shop/stock.py": "def reserve(item, count):\n    item.stock -= count\n",
    "tests/test_cart.py": _TESTS,
}


def make_workspace(root: Path) -> None:
    root.mkdir(0o700, parents=True, exist_ok=True)
    for name, text in _FILES.items():
        path = root / name
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.write_text(text)
    if shutil.which("git"):
        _make_repository(root)  # so that a fork can have a worktree


def _make_repository(root: Path) -> None:
    # Without HOME, git reads none of the user's own settings or hooks.
    environment = {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_NOSYSTEM": "1"}
    identity = ["-c", "user.name=demo", "-c", "user.email=demo@example.invalid"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Open the shop"]):
        subprocess.run(["git", *identity, *command], cwd=root, env=environment, capture_output=True)
