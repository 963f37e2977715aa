"""Export sessions, and copy the path of what was written."""

from pathlib import Path

from grokview.render import phrases
from grokview.render.safe import safe_line
from grokview.screens.actions.copy import copy
from grokview.screens.base import SessionScreen


def export(screen: SessionScreen) -> None:
    from grokview.screens.export.screen import ExportScreen

    sessions = [each for each in screen.subjects() if screen.store.traits(each).can("read")]
    if not sessions:
        screen.subject_to("export", needs="read")  # it says why not
        return

    def tell_where(path: Path | None) -> None:
        if path:
            short = safe_line(phrases.short_path(str(path)))
            copy(screen, str(path), f"the export's path: {short}")

    screen.app.push_screen(ExportScreen(screen.context, sessions), tell_where)
