"""The demo's second project, with the session that reads much and fills its context."""

from pathlib import Path

from grokview.demo.agent import Agent
from grokview.demo.clock import MINUTES_PER_DAY, Clock
from grokview.demo.workspace import commit, make_repository
from grokview.store.api import Store

_RESOURCES = ("orders", "customers", "invoices", "products", "refunds", "shipments", "suppliers")
_FIELDS = (
    "id", "number", "name", "email", "status", "country", "currency", "region", "channel",
    "owner", "batch", "warehouse", "reference", "created_on", "updated_on", "closed_on",
)  # fmt: skip
_QUERIES = '''

def {resource}_by_{field}(db, {field}, limit=100):
    """Return the {resource} with this {field}, the newest first."""
    rows = db.execute(
        "SELECT * FROM {resource} WHERE {field} = ? ORDER BY created_on DESC LIMIT ?",
        ({field}, limit),
    )
    return [dict(row) for row in rows]


def count_{resource}_by_{field}(db, {field}):
    """Return how many {resource} have this {field}."""
    row = db.execute("SELECT count(*) FROM {resource} WHERE {field} = ?", ({field},)).fetchone()
    return row[0]
'''
_CONNECTION = """import sqlite3


def connect(path):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    return db
"""
# Made-up secrets, for an export to mask.
_SETTINGS = f"""DATABASE=orders.db
REPLICA_URL=postgres://orders:demo-only-42@replica.invalid/orders
SMTP_PASSWORD=not-a-real-1
XAI_API_KEY=xai-{"Demo" * 20}
"""
_INDEXES = "".join(
    f"CREATE INDEX {resource}_by_status ON {resource} (status, created_on);\n"
    for resource in _RESOURCES
)
_FINDING = (
    "Every list filters by one column and sorts by `created_on`, and **no table has an index**. "
    "So each request reads its whole table: 2.1 million rows, for `orders`.\n\n"
    "Nearly all the traffic filters by `status`, so one index a table would do."
)
_TEST_RUN = "".join(
    f"tests/test_{resource}.py::test_{kind}_by_{field} \x1b[32mPASSED\x1b[0m\n"
    for resource in _RESOURCES
    for field in _FIELDS
    for kind in ("list", "count")
)
_TEST_COUNT = _TEST_RUN.count("\n")


async def write_api(store: Store, root: Path) -> None:
    files = {f"api/{resource}.py": _module(resource) for resource in _RESOURCES}
    make_repository(root, files | {"api/db.py": _CONNECTION, "README.md": "# Orders API\n"})
    await _slow_lists(store, root)
    commit(root, "Index the lists", minutes_ago=3 * MINUTES_PER_DAY)
    await _locked_database(store, root)


def _module(resource: str) -> str:
    queries = [_QUERIES.format(resource=resource, field=field) for field in _FIELDS]
    return f'"""Queries of {resource}."""\n' + "".join(queries)


async def _slow_lists(store: Store, root: Path) -> None:
    clock = Clock(minutes_ago=3 * MINUTES_PER_DAY + 130)
    agent = Agent.begin(store, root, "Find out why the lists are slow", clock, branch="perf/lists")
    agent.ask("Every list endpoint takes seconds since the data grew. Find out why")
    agent.search("ORDER BY", thought="Sorting without an index would explain it.")
    agent.read("api/db.py")
    for resource in _RESOURCES:
        agent.read(f"api/{resource}.py")
    agent.search("CREATE INDEX")
    agent.read("README.md")
    agent.finish(_FINDING)
    agent.ask("Add those indexes, and run all the tests")
    agent.create("indexes.sql", _INDEXES)
    agent.run("pytest -v", f"{_TEST_RUN}{_TEST_COUNT} passed in 41.30s\n", seconds=42)
    agent.finish(f"Each table has its index in `indexes.sql`, and all {_TEST_COUNT} tests pass.")
    agent.ask("How much faster is it?")
    agent.run("make timings", "before  2.840s\nafter   0.012s\n", seconds=19)
    agent.finish("Listing open orders went from 2.84 s to **12 ms**.")
    await agent.recording.close()


async def _locked_database(store: Store, root: Path) -> None:
    clock = Clock(minutes_ago=2 * MINUTES_PER_DAY + 40)
    agent = Agent.begin(store, root, 'Stop "database is locked"', clock, model="grok-4")
    agent.ask('Under load we get "database is locked". Fix it')
    agent.search("sqlite3.connect")
    agent.run("cat .env", _SETTINGS)
    agent.read("api/db.py")
    journal = '    db.execute("PRAGMA journal_mode = WAL")\n    return db'
    agent.edit("api/db.py", "    return db", journal, thought="Readers block the writer.")
    agent.run("pytest -q", f"{_TEST_COUNT} passed in 38.90s\n", seconds=40)
    agent.finish("With a write-ahead log, readers no longer block the writer.")
    await agent.recording.close()
