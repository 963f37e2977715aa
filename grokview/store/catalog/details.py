"""The facts about a session that its info panel shows."""

from grokview.store.catalog.charges import charges
from grokview.store.model.conversation import Conversation
from grokview.store.model.details import Details, PromptUsage, Relative
from grokview.store.model.families import families
from grokview.store.model.progress import Progress, between, finish
from grokview.store.model.session import Session, newest_first
from grokview.store.model.usage import Usage
from grokview.store.sources.registry import Sources


def read_details(
    sources: Sources,
    session: Session,
    progress: Progress,
) -> Details:
    source = sources.readable(session)
    conversation = source.open(session)
    finish(conversation.refresh(), between(progress, 0, 0.5))
    family = _family_of(sources.with_possible_forks(session, None), session)
    ancestors = _ancestors(sources, family[session.path])
    if ancestors and ancestors[-1].source != session.source:
        family = _family_of(sources.with_possible_forks(ancestors[-1], None), session)
    family_usage = _family_usage(sources, list(family.values()), between(progress, 0.5, 1))
    total = conversation.usage() or Usage([])
    by_prompt = _by_prompt(conversation)
    abandoned = _abandoned_usage(conversation).own(session)
    in_prompts = Usage([spent for prompt in by_prompt for spent in prompt.usage.turns]).own(session)
    return Details(
        session=session,
        prompts=conversation.prompt_count,
        usage=total,
        by_prompt=by_prompt,
        abandoned_usage=abandoned,
        other_usage=total.beyond(Usage(in_prompts.turns + abandoned.turns)),
        inherited_usage=source.usage(session).inherited(session) if session.is_copy else Usage([]),
        ancestors=ancestors,
        family_size=len(family),
        family_usage=family_usage,
        relatives=_relatives(session, ancestors, list(family.values())),
        context_tokens=conversation.context_tokens,
        conversation=conversation,
        inherited_prompts=conversation.inherited_prompts(),
    )


def _by_prompt(conversation: Conversation) -> list[PromptUsage]:
    return [
        PromptUsage(
            prompt_index=turn.prompt_index,
            preview=turn.preview,
            reason=turn.reason,
            usage=Usage(turn.usage),
        )
        for turn in conversation.prompts()
        if turn.prompt_index is not None
    ]


def _abandoned_usage(conversation: Conversation) -> Usage:
    turns = [turn for branch in conversation.branches for turn in branch.turns]
    return Usage([spent for turn in turns for spent in turn.usage])


def _family_of(sessions: list[Session], session: Session) -> dict[str, Session]:
    """Return the session with its ancestors, their forks and their subagents, by path."""
    for family in families(sessions):
        members = {member.path: member for member in family.members()}
        if session.path in members:
            return members
    return {session.path: session}


def _relatives(session: Session, ancestors: list[Session], family: list[Session]) -> list[Relative]:
    relatives = [Relative("parent", parent) for parent in ancestors[:1]]
    relatives += [Relative("ancestor", ancestor) for ancestor in ancestors[1:]]
    others = sorted(
        (each for each in family if each.path != session.path and not each.is_empty),
        key=newest_first,
    )
    children = [other for other in others if other.parent_id == session.id]
    relatives += [Relative("fork", child) for child in children if not child.is_subagent]
    relatives += [Relative("subagent", child) for child in children if child.is_subagent]
    for other in others:
        has_same_parent = session.parent_id and other.parent_id == session.parent_id
        if has_same_parent and other.is_subagent == session.is_subagent:
            relatives.append(Relative("sibling", other))
    return relatives


def _family_usage(sources: Sources, members: list[Session], progress: Progress) -> Usage:
    """Return what a family spent, counting an inherited turn or a subagent's work only once."""
    usages = {}
    for done, member in enumerate(members):
        progress(done / len(members))
        usages[member] = sources.readable(member).usage(member)
    return Usage([charge.turn for charge in charges(usages)])


def _ancestors(sources: Sources, session: Session) -> list[Session]:
    """Return the parent, then its parent, and so on, up to one that has gone or comes again."""
    ancestors = []
    seen = {session.id}
    while session.parent_id and session.parent_id not in seen:
        parent = sources.relative(session, session.parent_id)
        if parent is None:
            break
        ancestors.append(parent)
        seen.update((parent.id, session.parent_id))
        session = parent
    return ancestors
