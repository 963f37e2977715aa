"""Pin the selected session or those that are marked; unpin them if all are pinned."""

from grokview.render import phrases
from grokview.screens.base import SessionScreen
from grokview.store.model.errors import StoreError


def pin(screen: SessionScreen) -> None:
    sessions = screen.subjects_to("pin")
    if not sessions:
        return
    on = not screen.store.pinned_ids().issuperset(session.id for session in sessions)
    try:
        for session in sessions:
            screen.store.pin(session, on=on)
    except StoreError as error:
        screen.tell(str(error), "error")
    else:
        what = sessions[0].title if len(sessions) == 1 else phrases.count(len(sessions), "session")
        screen.tell(f"{'Pinned' if on else 'Unpinned'} {what}.")
    screen.sessions_changed()
