"""The store as grokview's own screens and commands use it. Not part of the public library."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grokview.store.api import Store
from grokview.store.catalog.listing import Catalog
from grokview.store.catalog.project import Project
from grokview.store.errors import StoreError, UsageError
from grokview.store.foreign.stores import ForeignStores
from grokview.store.places import Places
from grokview.store.session import Session

if TYPE_CHECKING:
    from grokview.store.search.index import SearchIndex


class Browser(Store):
    def __init__(self, places: Places, project: Project, foreign: ForeignStores) -> None:
        self.places = self._places = places
        self.foreign = self._foreign = foreign
        self.project = project

    def catalog(self, everywhere: bool) -> Catalog:
        return Catalog(self.places.sessions, None if everywhere else self.project)

    def find(self, reference: str) -> Session:
        try:
            return super().find(reference)
        except StoreError:
            if session := self.find_foreign(reference):
                raise UsageError(
                    f"That is a {session.source} session, which grokview can only hand over: "
                    f"grokview resume {session.id}"
                ) from None
            raise

    def find_foreign(self, reference: str) -> Session | None:
        """By its id, or a start of it that is too long to be a word."""
        listed = self.foreign.sessions(None)[0] if len(reference) >= 8 else []
        found = [session for session in listed if session.id.startswith(reference)]
        return found[0] if len(found) == 1 else None

    def search_index(self) -> SearchIndex:
        return self._search_index()
