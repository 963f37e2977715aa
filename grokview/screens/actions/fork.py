"""Fork a session, and show the fork."""

from grokview.render import phrases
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
        done = f"Forked {phrases.count(made.prompt_count, 'prompt')}"
        if worktree or cwd:
            done += f" into {phrases.short_path(made.session.cwd)}"
        notes = [f"{done}. {screen.keymap.name(Action.CONTINUE)} goes on there."]
        if made.files_are_newer:
            key = screen.keymap.name(Action.WORKTREE)
            notes.append(f"The files on disk are newer than the fork; {key} forks them too.")
        notes += made.warnings

        if worktree and len(made.warnings) > 1:  # files may be wrong: too much for a toast
            from grokview.screens.dialog.screen import ask

            await ask(screen, "Forked", "\n\n".join(notes), {})
        else:
            screen.tell("\n".join(notes))
        if screen.is_attached and screen.is_active:
            screen.select(made.session)

    screen.attempt_to_the_end(make_and_show)
