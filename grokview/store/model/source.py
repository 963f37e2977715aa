"""What every tool's store of sessions offers. Nothing above `sources` asks which tool it is."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from grokview.store.model.session import Bound, Session, SourceName

# Quoted below. A postponed annotation in a NamedTuple would slow every start.
if TYPE_CHECKING:
    from grokview.store.model.conversation import Conversation
    from grokview.store.model.evidence import Witness
    from grokview.store.model.launch import Launch
    from grokview.store.model.project import Project
    from grokview.store.model.prompt_evidence import PromptWitness, SavedCopies
    from grokview.store.model.search import Searchable
    from grokview.store.model.status import Activity
    from grokview.store.model.usage import Usage

# read: it is a `ReadableSource`. follow: its conversations grow as their files do.
Capability = Literal["read", "follow", "rewind", "fork", "rename", "delete"]

_READ_ONLY = "it is read-only, since grokview never writes in another tool's store"


class WaysOn(NamedTuple):
    """What a refusal calls the two ways to go on with a session: commands, or keys."""

    forking: str
    resuming: str


class Traits(NamedTuple):
    """What a source can do, and how to speak of it."""

    name: SourceName
    capabilities: frozenset[Capability] = frozenset()
    is_native: bool = False  # its sessions are the usual ones, and so need no badge
    is_remote: bool = False  # they are not on this machine

    def can(self, capability: Capability) -> bool:
        return capability in self.capabilities

    def refusal(self, capability: Capability, verb: str, ways: WaysOn) -> str:
        """Return why something that needs a capability cannot be done, and what can."""
        cannot = f"You cannot {verb} a {self.name} session here"
        if capability in ("rename", "delete"):
            there = f"{capability.capitalize()} it in the tool that it belongs to."
            return f"{cannot}: {_READ_ONLY}. {there}"
        if capability == "rewind" and self.can("fork"):
            return f"{cannot}: {_READ_ONLY}. {ways.forking} copies it into grok, from any turn."
        reason = _READ_ONLY if self.can("read") else "grokview can only hand it over"
        return f"{cannot}: {reason}. {ways.resuming} goes on with it."


class Listed(NamedTuple):
    sessions: list[Session]
    warnings: list[str]  # one for each store that could not be read
    hidden_by: frozenset[Bound] = frozenset()


class Counts(NamedTuple):
    prompts: int
    cost: float | None  # its own, without the turns that a fork inherited
    cost_is_partial: bool
    inherited_prompts: int | None = None  # of a fork, which left its parent after so many


# With the usage of every turn, inherited ones too. A quoted name would slow a NamedTuple by 2 ms.
Counted = tuple[Counts, "Usage"]


class Watcher(Protocol):
    def poll(self) -> "dict[str, Activity]":
        """Return what each running session is doing, by its id. It is asked very often."""


class Source(Protocol):
    @property
    def traits(self) -> Traits: ...

    def sessions(self, project: "Project | None") -> Listed:
        """Return the sessions of one project, or of all, the newest first."""

    def searchable(self) -> "Searchable | None":
        """Return what feeds the search index, if anything does."""

    def hand_over(self, session: Session, project: "Project") -> "Launch":
        """Return the command that goes on with a session."""


class OtherSource(Source, Protocol):
    """The source of another tool than grok. Lists show only its latest sessions."""

    def recent(self, project: "Project | None") -> Listed:
        """Like `sessions`, but only those within the user's bounds."""

    def with_prefix(self, prefix: str) -> list[Session]:
        """Return the sessions whose ids begin so, whatever their age."""

    def unreadable(self, session_id: str) -> list[str]:
        """Return the files that bear an id which finds no session, each with the cause."""


class ReadableSource(Source, Protocol):
    """A source whose conversations can be read, and not only listed."""

    def sessions_of_each(self, projects: "list[Project]") -> list[Listed]:
        """Return what `sessions` would for each project, from as few looks as can be."""

    def open(self, session: Session) -> "Conversation":
        """Return the conversation, which is empty until it is refreshed."""

    def open_tail(self, session: Session, brief: bool = False) -> "Conversation":
        """Return the end of the conversation at once. With `brief`, a few turns are enough."""

    def running_ids(self) -> frozenset[str]:
        """Return the ids of the sessions that a running agent holds."""

    def note_status(self, conversation: "Conversation") -> None:
        """Tell a conversation whether it is running, and whatever else its files do not show."""

    def watcher(self) -> Watcher:
        """Return a new watcher of the running sessions."""

    def relative(self, session: Session, session_id: str) -> Session | None:
        """Return a session's parent or subagent, if it is still there."""

    def subagents(self, session: Session) -> list[Session]:
        """Return those that the session itself started, as far as they are still there."""

    def version(self, session: Session) -> str:
        """Return a text that changes whenever the session's counts may have."""

    def count(self, session: Session, may_grow: bool) -> Generator[float, None, Counted]:
        """Count in slices. With `may_grow`, prepare to be asked again."""

    def usage(self, session: Session) -> "Usage":
        """Return the tokens and the cost of each turn."""

    def evidence_version(self, session: Session) -> str:
        """Return a text that changes whenever the session's own evidence about files may have."""

    def witness(self, session: Session, alone: bool = False) -> "Witness":
        """Return the session's evidence about files. `alone` leaves out other sessions' reverts."""

    def prompt_witness(self, conversation: "Conversation", saved: "SavedCopies") -> "PromptWitness":
        """Return the same evidence a prompt at a time, for a conversation that has been read."""
