"""The small shop that the demo's sessions work on."""

import os
import shutil
import subprocess
import time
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
_UTILS = '''"""Helpers for amounts of money."""

from decimal import ROUND_HALF_UP, Decimal


def to_cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
'''
_TESTS = "from shop.cart import total\n\n\ndef test_empty_cart():\n    assert total([]) == 0\n"
_FILES = {
    "README.md": "# Shop\n\nA small web shop.\n",
    "AGENTS.md": "Money is always Decimal. Run `pytest -q` before you finish.\n",
    "legacy/export_orders.sh": "#!/bin/sh\nsqlite3 -csv shop.db 'SELECT * FROM orders'\n",
    "legacy/logo.gif": "GIF89a\1\0\1\0\0\0\0;",
    "shop/cart.py": _CART,
    "shop/importer.py": _IMPORTER,
    "shop/receipt.py": 'def format_price(amount):\n    return f"${amount}"\n',
    "shop/stock.py": "def reserve(item, count):\n    item.stock -= count\n",
    "shop/utils.py": _UTILS,
    "tests/test_cart.py": _TESTS,
}


def make_workspace(root: Path) -> None:
    make_repository(root, _FILES)


def make_repository(root: Path, files: dict[str, str]) -> None:
    root.mkdir(0o700, parents=True, exist_ok=True)
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.write_text(text)
        if name.endswith(".sh"):
            path.chmod(0o755)
    _git(root, "init", "-b", "main")  # so that a fork can have a worktree
    commit(root, "Begin the project", minutes_ago=60 * 24 * 60)


def replace_in(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new))


def commit(root: Path, message: str, minutes_ago: float) -> None:
    """Commit in the past, where the sessions lie. Then git knows what each of them found."""
    _git(root, "add", ".")
    _git(root, "commit", "-m", message, minutes_ago=minutes_ago)


def _git(root: Path, *command: str, minutes_ago: float = 0) -> None:
    if not shutil.which("git"):
        return
    date = f"{int(time.time() - 60 * minutes_ago)} +0000"
    # Without HOME, git reads none of the user's own settings or hooks.
    environment = {
        "PATH": os.environ.get("PATH", ""),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_DATE": date,
        "GIT_COMMITTER_DATE": date,
    }
    identity = ["-c", "user.name=demo", "-c", "user.email=demo@example.invalid"]
    subprocess.run(["git", *identity, *command], cwd=root, env=environment, capture_output=True)
