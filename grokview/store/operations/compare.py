"""Compares two attempts: the files as each left them, and what each did since they parted."""

from grokview.store.model.comparison import Attempt, Comparison
from grokview.store.model.diffs import Diffstat
from grokview.store.model.progress import Progress
from grokview.store.model.usage import Usage
from grokview.store.operations.session_changes import SessionChanges


def compare(first: SessionChanges, second: SessionChanges, progress: Progress) -> Comparison:
    one, other = (Attempt(s.session, (), "", Usage([]), Diffstat()) for s in (first, second))
    return Comparison(one, other, 0, second.of_all(progress))
