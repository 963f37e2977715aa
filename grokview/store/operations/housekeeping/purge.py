"""Removes all that grokview has kept of sessions that are gone for good."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grokview.store.catalog.pins import Pins
from grokview.store.checkpoints import pruning
from grokview.store.disk.lines import read_lines
from grokview.store.disk.places import Places
from grokview.store.disk.trees import remove_tree
from grokview.store.model.ids import is_plain_id
from grokview.store.operations.housekeeping.caches import cached_paths, scrub_caches
from grokview.store.operations.housekeeping.kin import Kin
from grokview.store.operations.housekeeping.trash_folder import Item
from grokview.store.operations.interruption import journal_at
from grokview.store.operations.retry import discard_drafts
from grokview.store.sources.grok.files.inherited import INHERITED
from grokview.store.sources.grok.layout import BEQUESTS, LOG

_PROMPT_ID = re.compile(rb'"(?:promptId|prompt_id)": ?"([^"\\]+)"')
_HOOK_RUN = re.compile(rb'"sessionUpdate": ?"hook_')


class Gone(NamedTuple):
    id: str
    path: str  # where it was; "" if that is not known


class Remaining:
    """The sessions that are still there, or can be restored."""

    def __init__(self, places: Places, items: list[Item]) -> None:
        self.kin = Kin(places)
        self.ids = {session.id for session in self.kin.sessions}
        self.ids.update(item.about.id for item in items)
        self._items = items

    def inherited_prompts(self) -> set[str]:
        """Return the ids of every prompt that a fork has."""
        directories = [session.directory for session in self.kin.sessions if session.parent_id]
        directories += [item.files for item in self._items if item.about.ancestors]
        paths = [directory / name for directory in directories for name in (LOG, INHERITED)]
        return {prompt_id for path in paths if path.exists() for prompt_id in _prompt_ids(path)}


def _prompt_ids(path: Path) -> set[str]:
    found: set[bytes] = set()
    for _, _, line in read_lines(path):
        # A hook is logged ahead of its prompt, so a cut fork has the line without the turn.
        if line and not _HOOK_RUN.search(line):
            found.update(_PROMPT_ID.findall(line))
    return {prompt_id.decode(errors="replace") for prompt_id in found}


def purge(places: Places, gone: Iterable[Gone], remaining: Remaining) -> None:
    """One whose id another session has taken since is left out, as its traces are that one's."""
    gone = [each for each in gone if each.id not in remaining.ids]
    pins = Pins(places.state)
    for session_id, path in gone:
        if path:
            journal_at(places, path).erase()
        if is_of_home(places, pins.path_of(session_id)):
            pins.remove(session_id)
        if is_plain_id(session_id):
            discard_drafts(places, session_id)
            remove_tree(places.sessions / BEQUESTS / session_id)
    scrub_caches(places.cache, [each.path for each in gone if each.path])
    ids = {each.id for each in gone}
    _scrub_other_caches(places, ids)
    if not ids.isdisjoint(pruning.sessions_to_forget(places.home)):
        pruning.forget(places.home, ids, remaining.inherited_prompts())


def _scrub_other_caches(places: Places, ids: set[str]) -> None:
    """A home that was also opened through a link has a second cache, with other paths in it."""
    for cache in places.other_caches():
        namesakes = [path for path in cached_paths(cache) if os.path.basename(path) in ids]
        if paths := [path for path in namesakes if is_of_home(places, path)]:
            scrub_caches(cache, paths)


def is_of_home(places: Places, path: str) -> bool:
    root = os.path.dirname(os.path.dirname(path))
    return os.path.isabs(root) and os.path.realpath(root) == os.path.realpath(places.sessions)
