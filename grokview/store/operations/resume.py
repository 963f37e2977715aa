"""From `resume`'s flags to a command line, and what has to be true before grok is started."""

from grokview.store.catalog.lookup import find_any, most_recent
from grokview.store.disk.places import Places
from grokview.store.model.errors import UsageError
from grokview.store.model.launch import Launch, Readiness, ResumeRequest
from grokview.store.model.project import Project
from grokview.store.model.session import Session
from grokview.store.operations.interruption import journal_of
from grokview.store.sources.grok.launching import checked_request, new_launch, resume_launch
from grokview.store.sources.grok.listing import require_unused
from grokview.store.sources.registry import Sources


def plan_resume(
    places: Places, sources: Sources, project: Project, request: ResumeRequest
) -> Launch:
    request = checked_request(request)
    if request.new_id:
        require_unused(places.sessions, request.new_id)
    if not request.resumes:
        return new_launch(project.directory, request)
    if not request.target:
        return resume_launch(most_recent(places.sessions, project), request)
    session = find_any(places.sessions, sources, request.target, project)
    source = sources.of(session)
    if source.traits.is_native:
        return resume_launch(session, request)
    if request != ResumeRequest(request.target):
        raise UsageError(
            f"That is a {session.source} session, and grok's flags apply only to its own. "
            "Leave them out, or fork it into grok first."
        )
    return source.hand_over(session, project)


def prepare_to_resume(places: Places, sources: Sources, session: Session) -> Readiness:
    """grok would take a half-written rewind for the truth, so that is rolled back first."""
    notes = []
    if journal_of(places, session).has_pending():
        from grokview.store.operations.session_writing import recover_session

        notes = recover_session(places, session)
    return Readiness(notes, is_held=session.id in sources.readable(session).running_ids())
