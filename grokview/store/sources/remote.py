"""Sessions that only xAI's servers have. They turn up in remote searches, and nowhere else."""

from typing import TYPE_CHECKING

from grokview.store.model.ids import checked_id
from grokview.store.model.project import Project
from grokview.store.model.session import Session
from grokview.store.model.source import Listed, Traits

if TYPE_CHECKING:
    from grokview.store.model.launch import Launch


class RemoteSource:
    traits = Traits("remote", is_remote=True)

    def sessions(self, project: Project | None) -> Listed:
        return Listed([], [])

    def searchable(self) -> None:
        return None

    def hand_over(self, session: Session, project: Project) -> "Launch":
        from grokview.store.model.launch import Launch

        return Launch(project.directory, ["grok", "--resume", checked_id(session.id)])
