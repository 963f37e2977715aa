"""Show the state of checkpoints, and turn them on or off."""

from functools import partial

from grokview.render.checkpoints import OPEN_SESSIONS, headline, status_lines, terms, what_stays
from grokview.screens.base import AnyScreen
from grokview.screens.dialog.screen import ask
from grokview.screens.keymap import Action
from grokview.store.model.checkpoints import CheckpointStatus


def show_status(screen: AnyScreen) -> None:
    screen.attempt(partial(_show_status, screen), "checkpoints")


def turn_on(screen: AnyScreen) -> None:
    """Say what would be stored, and ask."""
    screen.attempt(partial(_turn_on, screen), "checkpoints")


def turn_off(screen: AnyScreen) -> None:
    screen.attempt(partial(_turn_off, screen), "checkpoints")


async def _show_status(screen: AnyScreen) -> None:
    status = await _read_status(screen)
    lines = status_lines(status) + _warnings(status)
    needs_turning_on = status.problem or not status.enabled
    answers = {Action.CHECKPOINTS: "turn on"} if needs_turning_on else {}
    if await ask(screen, headline(status), "\n".join(lines), answers):
        await _turn_on(screen)


async def _turn_on(screen: AnyScreen) -> None:
    status = await _read_status(screen)
    if status.enabled and not status.problem:
        screen.tell("Checkpoints are already on.")
        return
    text = "\n".join(terms(status) + _warnings(status))
    if await ask(screen, "Turn checkpoints on?", text, {Action.CONFIRM: "turn on"}):
        status = await _switch(screen, on=True)
        outcome = status.problem or f"They cover turns from now on. {OPEN_SESSIONS}"
        screen.tell("\n".join([f"{headline(status)}.", outcome, *_warnings(status)]))


async def _turn_off(screen: AnyScreen) -> None:
    status = await _switch(screen, on=False)
    await ask(screen, headline(status), "\n".join(what_stays(status)), {})


async def _switch(screen: AnyScreen, on: bool) -> CheckpointStatus:
    await screen.jobs.in_thread("Switching", lambda _: screen.store.switch_checkpoints(on=on))
    screen.redraw()
    return await _read_status(screen)


async def _read_status(screen: AnyScreen) -> CheckpointStatus:
    return await screen.jobs.in_thread("Checking", lambda _: screen.store.checkpoint_status())


def _warnings(status: CheckpointStatus) -> list[str]:
    return [f"! {warning}" for warning in status.warnings]
