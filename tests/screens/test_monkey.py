"""No crash and no dead end, whatever is pressed. `make monkey` runs the long test."""

import os

import pytest

from grokview.demo import live
from grokview.screens.keymap import Action, Where
from grokview.store import Store
from tests.monkey.monkey import loose_monkey
from tests.monkey.moves import SIZES, TINY_SIZES

CART = "Fix negative cart totals"
FORK = "Try store credit instead"
# How to get to each place: the session to select, and then each action with where it leads.
ROUTES = {
    Where.PICKER: (CART, {}),
    Where.TIMELINE: (CART, {Action.OPEN: Where.TIMELINE}),
    Where.MODEL_VIEW: (CART, {Action.OPEN: Where.TIMELINE, Action.MODEL_VIEW: Where.MODEL_VIEW}),
    Where.REWIND: (CART, {Action.REWIND: Where.REWIND}),
    Where.UNDO: (CART, {Action.UNDO: Where.UNDO}),
    Where.PROMPT: (CART, {Action.RETRY: Where.PROMPT}),
    Where.HELP: (CART, {Action.HELP: Where.HELP}),
    Where.DETAILS: (CART, {Action.DETAILS: Where.DETAILS}),
    Where.DIALOG: (CART, {Action.REWIND: Where.REWIND, Action.DETAILS: Where.DIALOG}),
    Where.CHANGES: (CART, {Action.CHANGES: Where.CHANGES}),
    Where.REVERT: (CART, {Action.CHANGES: Where.CHANGES, Action.REVERT: Where.REVERT}),
    Where.USAGE: (CART, {Action.USAGE: Where.USAGE}),
    Where.TRASH: (CART, {Action.TRASH: Where.TRASH}),
    Where.BLAME: (CART, {Action.CHANGES: Where.CHANGES, Action.BLAME: Where.BLAME}),
    Where.COMPARE: (FORK, {Action.COMPARE: Where.COMPARE}),
    Where.EXPORT: (CART, {Action.EXPORT: Where.EXPORT}),
    Where.FIELD: (CART, {Action.SEARCH: Where.PICKER}),
    Where.APP: (CART, {Action.PALETTE: None}),
}
FIRST_SEED, _, LAST_SEED = os.environ.get("SEEDS", "1-10").partition("-")


@pytest.fixture(autouse=True)
def harmless_surroundings(home, monkeypatch):
    grok = home / "bin/grok"
    grok.parent.mkdir()
    grok.write_text("#!/bin/sh\nexit 1\n")
    grok.chmod(0o700)
    monkeypatch.setenv("VISUAL", "true")
    monkeypatch.setattr(live, "_ROUND_SECONDS", 0)
    write_export = Store.write_export

    def export_at_home(store, _path, blocks):  # the monkey can type any path
        write_export(store, home / "export.md", blocks)

    monkeypatch.setattr(Store, "write_export", export_at_home)


async def select(monkey, title):
    """Select the oldest session of that title, if the monkey has left one."""
    for session in monkey.app.context.store.sessions():
        if session.title == title and (title == FORK or not session.parent_id):
            monkey.app.screen.select(session)


def test_every_place_has_a_route():
    assert set(ROUTES) == set(Where)


async def test_every_screen_stands_any_size_and_a_burst_of_moves(home):
    async with loose_monkey(home / "demo", seed=0) as monkey:
        monkey.app.ignored = (Action.DELETE, Action.RENAME, Action.CONFIRM)  # these close routes
        monkey.moves.sizes = ((20, 5), (50, 14), (110, 8))  # larger ones take long to draw
        for title, steps in ROUTES.values():
            await select(monkey, title)
            for action, where in steps.items():
                await monkey.until(monkey.is_at_rest)
                await monkey.perform(action)
                await monkey.until(lambda where=where: monkey.where == where)
            for size in ((1, 1), (20, 5)):
                await monkey.show_at(*size)
            await monkey.play(4)
            await monkey.go_home()


@pytest.mark.long
@pytest.mark.parametrize("seed", range(int(FIRST_SEED), int(LAST_SEED or FIRST_SEED) + 1))
async def test_a_long_run(seed, home, monkeypatch):
    if seed % 4 == 0:
        monkeypatch.setenv("NO_COLOR", "1")
    async with loose_monkey(home / "demo", seed) as monkey:
        dice = monkey.moves.dice
        for title, steps in dice.sample(list(ROUTES.values()), len(ROUTES)):
            monkey.moves.may_confirm = dice.random() < 0.3
            await select(monkey, title)
            for action in steps:  # what earlier rounds did may have closed the route
                await monkey.until(monkey.is_at_rest)
                await monkey.perform(action)
            await monkey.show_at(*dice.choice(TINY_SIZES))
            for _ in range(2):
                await monkey.show_at(*dice.choice(SIZES))
                await monkey.play(25)
            await monkey.go_home()
