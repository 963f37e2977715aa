"""What each session should hold, kept apart from what grok and grokview store."""

from dataclasses import dataclass, field, replace

from grokview.store import Changes
from tests.soak.truth import Change, Modes, Tree


@dataclass
class Turn:
    tag: str  # in its prompt, so that the model knows which script to follow
    tree: Tree  # before its prompt
    modes: Modes  # before its prompt
    commit: str  # before its prompt
    follows_grok_rewind: bool
    model_saw: list[str] = field(default_factory=list)  # ahead of its prompt
    # Those that no rewind has taken back. With the hook on, what commands changed is here too.
    edits: list[Change] = field(default_factory=list)
    edited_paths: set[str] = field(default_factory=set)  # all that an edit tool was called on
    shell_changes: list[Change] = field(default_factory=list)  # with the hook off
    diff: Changes | None = None  # as grokview last gave it

    def copy(self) -> "Turn":
        return replace(self, edits=list(self.edits), edited_paths=set(self.edited_paths))


@dataclass(frozen=True)
class ExpectedHistory:
    """At a session's next prompt, the model should see what it saw ahead of `turn`."""

    turn: Turn
    was_warned: bool  # grokview said that some of it could not be recovered
    action: str


@dataclass
class Session:
    id: str
    name: str
    turns: list[Turn] = field(default_factory=list)
    was_rewound_by_grok: bool = False
    murky_paths: set[str] = field(default_factory=set)  # a rewind spoiled their records
    expected: ExpectedHistory | None = None

    def edits_from(self, prompt: int) -> list[Change]:
        """Return the edits that a rewind to before a prompt should take back, oldest first."""
        edits = [edit for turn in self.turns[prompt:] for edit in turn.edits]
        return sorted(edits, key=lambda edit: edit.number)

    def forget_edits(self, prompt: int, paths: set[str]) -> None:
        """Record that the edits to some files, from a prompt on, have been taken back."""
        for turn in self.turns[prompt:]:
            turn.edits = [edit for edit in turn.edits if edit.path not in paths]

    def drop_turns(self, prompt: int) -> None:
        """Drop the turns from a prompt on. The edits that they leave join the turn before."""
        if prompt > 0:
            left = self.edits_from(prompt)
            previous = self.turns[prompt - 1]
            previous.edits += left
            previous.edited_paths |= {edit.path for edit in left}
        del self.turns[prompt:]

    def forked(self, fork_id: str, name: str, before: int) -> "Session":
        return Session(
            id=fork_id,
            name=name,
            turns=[turn.copy() for turn in self.turns[:before]],
            was_rewound_by_grok=self.was_rewound_by_grok,
            murky_paths=set(self.murky_paths),
        )
