"""Fork a session, and show the fork."""

from functools import partial

from grokview.render import phrases
from grokview.screens.actions.launching import start
from grokview.screens.base import SessionScreen
from grokview.screens.keymap import Action
from grokview.store.model.session import Session


def fork(
    screen: SessionScreen,
    session: Session,
    *,
    before: int | None = None,
    branch: int | None = None,
    worktree: bool = False,
    cwd: str | None = None,
) -> None:
    """Start a fork, with the options of `Store.fork`. It goes on if the screen is closed."""

    async def make_and_show() -> None:
        made = await screen.jobs.in_thread(
            "Forking",
            lambda progress: screen.store.fork(
                session, before=before, branch=branch, cwd=cwd, worktree=worktree, progress=progress
            ),
        )
        is_into_grok = not screen.store.traits(session).is_native
        done = f"Forked {phrases.count(made.prompt_count, 'prompt')}"
        if worktree or cwd:
            done += f" into {phrases.short_path(made.session.cwd)}"
        notes = [f"{done}. {screen.keymap.name(Action.CONTINUE)} goes on there."]
        if made.files_are_newer:
            key = screen.keymap.name(Action.WORKTREE)
            notes.append(f"The files on disk are newer than the fork; {key} forks them too.")
        notes += made.warnings

        if is_into_grok:
            await _say_what_stayed_behind(screen, made.session, notes)
        elif worktree and len(made.warnings) > 1:  # files may be wrong: too much for a toast
            from grokview.screens.dialog.screen import ask

            await ask(screen, "Forked", "\n\n".join(notes), {})
        else:
            screen.tell("\n".join(notes))
        if screen.is_attached and screen.is_active:
            screen.select(made.session)

    screen.attempt_to_the_end(make_and_show)


async def _say_what_stayed_behind(screen: SessionScreen, made: Session, notes: list[str]) -> None:
    from grokview.screens.dialog.screen import ask

    outcome, *caveats = notes
    text = "\n".join([outcome, "", *(f"• {caveat}" for caveat in caveats)]).strip()
    if await ask(screen, "Forked into grok", text, {Action.CONTINUE: "continue in grok"}, "close"):
        await screen.tell_failure(partial(_go_on, screen, made))


async def _go_on(screen: SessionScreen, made: Session) -> None:
    launch = screen.store.hand_over(made)
    if problem := start(screen, screen.store.program(launch), launch):
        screen.tell(problem, "warning")
