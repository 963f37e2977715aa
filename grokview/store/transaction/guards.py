"""What a transaction has to ask of whoever knows what its files mean."""

from collections.abc import Set

from grokview.store.disk.states import Content
from grokview.store.transaction.manifest import Manifest, SavedFile


class Guards:
    """These answers suit files that no other program cares about. Override those that do not."""

    moved_on_message = "Later work builds on part of it, which stays as it is."

    def check(self, manifest: Manifest, replaced_since: Set[str]) -> None:
        """Raise to have the transaction rolled back. It is asked before and after the renames.

        `replaced_since` has the paths that somebody has replaced again since their rename.
        """

    def has_moved_on(self, manifest: Manifest) -> bool:
        """Whether later work builds on the appended line. Then only the workspace goes back."""
        return False

    def is_as_written(self, manifest: Manifest, file: SavedFile, content: Content) -> bool:
        """Whether a file that differs from what was written still says just the same."""
        return False
