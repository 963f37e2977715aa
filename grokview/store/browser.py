"""The store as grokview's own screens and commands use it. Not part of the public library."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grokview.store.api import Store
from grokview.store.catalog.listing import Catalog
from grokview.store.catalog.project import Project
from grokview.store.foreign.stores import ForeignStores
from grokview.store.places import Places

if TYPE_CHECKING:
    from grokview.store.search.index import SearchIndex


class Browser(Store):
    def __init__(self, places: Places, project: Project, foreign: ForeignStores) -> None:
        self.places = self._places = places
        self.foreign = self._foreign = foreign
        self.project = project

    def catalog(self, everywhere: bool) -> Catalog:
        return Catalog(self.places.sessions, None if everywhere else self.project)

    def search_index(self) -> SearchIndex:
        return self._search_index()
