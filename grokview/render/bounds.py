"""Saying that the user's bounds keep some of the other tools' sessions out of a list."""

from grokview.store.model.session import Bound


def hidden_note(bounds: frozenset[Bound]) -> str:
    """Return a few words, for a frame."""
    return f"more hidden by {_flags(bounds)}"


def hidden_sentence(bounds: frozenset[Bound]) -> str:
    return f"Older sessions of other tools are hidden. To list them, raise {_flags(bounds)}."


def unsearched_sentence(bounds: frozenset[Bound]) -> str:
    return f"Older sessions of other tools were not searched. To add them, raise {_flags(bounds)}."


def _flags(bounds: frozenset[Bound]) -> str:
    return " and ".join(f"--foreign-{bound}" for bound in sorted(bounds))
