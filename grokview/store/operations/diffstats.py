"""The diffstats of whole sessions, as `diff --stat` gives them, worked out behind a screen."""

import asyncio
import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

from grokview.store.catalog.diffstats import DiffstatCache
from grokview.store.catalog.evidence_versions import Families
from grokview.store.disk.places import Places
from grokview.store.disk.posix import lower_priority
from grokview.store.disk.programs import own_command
from grokview.store.model.diffs import Diffstat, stat_of
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.session import Session
from grokview.store.sources.registry import Sources

_QUICK_SECONDS = 0.04  # of a core, for each of the two steps; more in a thread would delay keys
_QUICK_BYTES = 1_000_000  # of changed files
_WHOLE_SESSION = ""  # in place of a file's name, in the cache


class _TooSlowError(Exception):
    """The work needs a process of its own."""


class Diffstats:
    """A `version` is a text that changes whenever a session's diffstat may have."""

    def __init__(self, places: Places, sources: Sources) -> None:
        self._places = places
        self._sources = sources

    def versions(self, sessions: list[Session]) -> dict[Session, str]:
        versions = self._versions([session for session in sessions if not session.is_subagent])
        for session in sessions:
            if session.is_subagent:  # `Families` would take it for a part of its parent
                alone = session._replace(kind="", parent_id=None)
                versions[session] = self._versions([alone])[alone]
        return versions

    def _versions(self, sessions: list[Session]) -> dict[Session, str]:
        everyone = {one.path: one for session in sessions for one in self._relatives(session)}
        everyone.update((session.path, session) for session in sessions)
        families = Families(list(everyone.values()))
        known = families.evidence_versions(self._sources, self._places.home)
        return {session: known[session].text for session in sessions}

    def _relatives(self, session: Session) -> list[Session]:
        """Return the session, those that it was forked from, and the subagents of them all."""
        source = self._sources.readable(session)
        found = {session.id: session}
        child = session
        while child.parent_id and child.parent_id not in found:
            parent = source.relative(child, child.parent_id)
            if parent is None:
                break
            found[parent.id] = parent
            child = parent
        waiting = list(found.values())
        while waiting:
            new = [one for one in source.subagents(waiting.pop()) if one.id not in found]
            found.update((one.id, one) for one in new)
            waiting += new
        return list(found.values())

    def cached(self, versions: dict[Session, str]) -> dict[Session, Diffstat]:
        """Return those that have been worked out for these very versions."""
        with contextlib.closing(DiffstatCache(self._places.cache)) as cache:
            return {
                session: stat
                for session, version in versions.items()
                if (stat := cache.get(session.path, _WHOLE_SESSION, version, Diffstat))
            }

    def work_out_quickly(self, session: Session, version: str) -> Diffstat | None:
        """Return None if it would take long. Raise `StoreError` if it cannot be worked out."""
        try:
            stat = _diffstat(self._places, self._sources, session, is_hurried=True)
        except _TooSlowError:
            return None
        self._keep(session, version, stat)
        return stat

    async def work_out_apart(self, session: Session, version: str) -> Diffstat:
        """Work it out in a process of low priority, which ends if this is cancelled."""
        request = json.dumps([str(self._places.state), self._sources.settings, session])
        process = await asyncio.create_subprocess_exec(
            *own_command(__name__, request),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        try:
            output, _ = await process.communicate()
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        if process.returncode:
            raise StoreError(f"`grokview diff {session.id}` fails. Run it to see why.")
        stat = Diffstat(*json.loads(output))
        await asyncio.to_thread(self._keep, session, version, stat)
        return stat

    def _keep(self, session: Session, version: str, stat: Diffstat) -> None:
        with contextlib.closing(DiffstatCache(self._places.cache)) as cache:
            cache.put(session.path, _WHOLE_SESSION, version, stat)


def _diffstat(places: Places, sources: Sources, session: Session, is_hurried: bool) -> Diffstat:
    from grokview.store.operations.session_changes import SessionChanges

    reader = SessionChanges(places, sources, session)
    reader.conversation(_impatient() if is_hurried else unreported)
    changes = reader.of_all(_impatient() if is_hurried else unreported)
    states = (state for file in changes.files for state in (file.before, file.after))
    if is_hurried and sum(len(state.data or b"") for state in states) > _QUICK_BYTES:
        raise _TooSlowError
    return stat_of(changes, _impatient() if is_hurried else unreported)


def _impatient() -> Progress:
    """Return what stops work that goes on for long after its first report."""
    deadline = None

    def report(_share: float) -> None:
        nonlocal deadline
        now = time.thread_time()
        deadline = deadline or now + _QUICK_SECONDS
        if now > deadline:
            raise _TooSlowError

    return report


def main() -> None:
    state, (home, foreign_days, foreign_limit), fields = json.loads(sys.argv[1])
    lower_priority()
    places = Places(home, state_dir=state)
    sources = Sources(Path(home), foreign_days, foreign_limit)
    print(json.dumps(_diffstat(places, sources, Session(*fields), is_hurried=False)))
