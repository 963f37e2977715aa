"""Move the selected session, or those that are marked, to the trash; and show the trash."""

from grokview.screens.base import SessionScreen
from grokview.screens.keymap import Action
from grokview.store.model.session import Session


def delete(screen: SessionScreen) -> None:
    """It asks nothing, since it can be taken back."""
    from grokview.render.trash import total, with_subagents

    sessions = screen.subjects_to("delete", needs="delete")
    if not sessions:
        return

    async def move_and_tell() -> None:
        store = screen.store
        deleted = await screen.jobs.in_thread(
            "Deleting", lambda progress: store.delete(*sessions, progress=progress)
        )
        screen.sessions_changed()
        what = with_subagents(deleted[0]) if len(deleted) == 1 else total(deleted)
        trash_key = screen.keymap.name(Action.TRASH)
        told = f"Moved {what} to the trash. {trash_key} opens it, to restore."
        screen.tell(told)
        worktrees = await screen.jobs.in_thread(
            "Checking worktrees", lambda _progress: store.left_worktrees(deleted)
        )
        if worktrees and worktrees[0].obstacle:
            screen.tell(f"{told} Its worktree stays: {worktrees[0].obstacle}.")
        elif worktrees:
            key = screen.keymap.name(Action.REMOVE_WORKTREE)
            screen.tell(f"{told} Its worktree holds no work, and {key} there removes it.")

    screen.attempt_to_the_end(move_and_tell)


def show_trash(screen: SessionScreen) -> None:
    from grokview.screens.trash.screen import TrashScreen

    def closed(restored: Session | None) -> None:
        if restored:
            screen.sessions_changed()
            screen.select(restored)

    screen.app.clear_notifications()
    screen.app.push_screen(TrashScreen(screen.context), closed)
