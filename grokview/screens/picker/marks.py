"""The sessions that the user has marked, to act on them together."""

from grokview.store.model.session import Session


class Marks:
    """They outlast a search and a change of scope, so that any two sessions can be marked."""

    def __init__(self) -> None:
        self._marked: dict[tuple[str, str], Session] = {}

    def __len__(self) -> int:
        return len(self._marked)

    def __contains__(self, session: Session) -> bool:
        return _key(session) in self._marked

    def sessions(self) -> list[Session]:
        """Return them in the order in which they were marked."""
        return list(self._marked.values())

    def toggle(self, session: Session) -> None:
        if session in self:
            del self._marked[_key(session)]
        else:
            self._marked[_key(session)] = session

    def clear(self) -> None:
        self._marked.clear()


def _key(session: Session) -> tuple[str, str]:
    return session.path, session.id  # some tools keep all their sessions in one file
