"""Claude Code keeps a JSON Lines file for each session, and one for each subagent."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import read_object
from grokview.store.model.ids import as_uuid
from grokview.store.model.project import Project
from grokview.store.model.session import UNTITLED, Session
from grokview.store.sources.claude.names import Latest, Names, name_beside, read_index, read_latest
from grokview.store.sources.claude.opening import Opening, read_opening
from grokview.store.sources.claude.origin import Origin, read_origin
from grokview.store.sources.foreign.files import first_text, folders, modified_at
from grokview.store.sources.foreign.memo import KeptMemo, Memo
from grokview.store.sources.foreign.scans import Scanned, Scope, lost_names

_LONGEST_FOLDER_NAME = 200
_AGENT = "agent-"  # how the name of a subagent's file begins
_WARMUP = "Warmup"  # the task of the subagents that earlier releases start unasked


class ClaudeListing:
    def __init__(self, cache: Path | None) -> None:
        kept = cache and cache / "claude-listing-1"
        self._openings = KeptMemo(read_opening, Opening, kept and kept / "openings")
        self._latest = KeptMemo(read_latest, Latest, kept and kept / "latest")
        self._origins = KeptMemo(read_origin, Origin | None, kept and kept / "origins")
        self._indexes = Memo(read_index)
        self._loose_agents = Memo(self._read_loose_agents)

    def scan(self, root: Path, scope: Scope) -> Scanned:
        try:
            yield from self._scan(root, scope)
        finally:
            for memo in (self._openings, self._latest, self._origins):
                memo.keep()

    def _scan(self, root: Path, scope: Scope) -> Iterator[Session]:
        projects = folders(root / "projects")
        if scope.project:
            wanted = (scope.project, *scope.others)
            names = tuple(name for project in wanted for name in _folder_names(project))
            projects = [folder for folder in projects if folder.name.startswith(names)]
        for path in _newest_first(projects, scope):
            if session := self._session(path, scope):
                yield session
                yield from self.subagents(session)
        if scope.id_prefix and not as_uuid(scope.id_prefix):
            for folder in projects:
                yield from self._agents_in(folder, scope)

    def relative(self, session: Session, session_id: str) -> Session | None:
        owner = _owners_path(session)
        if as_uuid(session_id):
            return self._session(str(owner.with_name(f"{session_id}.jsonl")), Scope())
        agent_id = session_id.removeprefix(_AGENT)
        passed = set()
        # A fork has the calls that its parent made, and the parent has their files.
        holder = self._session(str(owner), Scope())
        while holder and holder.id not in passed:
            passed.add(holder.id)
            for path in self._agent_paths(Path(holder.path)):
                if _agent_id(path) == agent_id:
                    return self._subagent(path)
            holder = self.relative(holder, holder.parent_id) if holder.parent_id else None
        return None

    def subagents(self, session: Session) -> list[Session]:
        if session.is_subagent:
            return []
        found = map(self._subagent, self._agent_paths(Path(session.path)))
        return [subagent for subagent in found if subagent]

    def _session(self, path: str, scope: Scope) -> Session | None:
        modified = modified_at(path)
        if modified is None:
            return None
        try:
            opening = self._openings.of(path)
            if opening.is_sidechain or not opening.cwd or not scope.has_directory(opening.cwd):
                return None
            latest = self._latest.of(path)
            origin = self._origins.of(path)
        except OSError:
            return None
        folder, name = os.path.split(path)
        session_id = name.removesuffix(".jsonl")
        if origin and not (origin.is_marked or modified_at(f"{folder}/{origin.parent_id}.jsonl")):
            origin = None  # as it would be read now
        indexed = self._index(folder, scope).get(session_id, Names())
        given = latest.names.given or name_beside(path) or indexed.given
        generated = latest.names.generated or indexed.generated
        said = (latest.prompt or opening.prompt) if opening.is_used else ""
        return Session(
            id=session_id,
            title=given or generated or said or UNTITLED,
            cwd=opening.cwd,
            path=path,
            updated_at=modified,
            source="claude",
            parent_id=origin.parent_id if origin else None,
            kind="headless" if opening.is_headless else "",
            created_at=origin.forked_at if origin else opening.created_at or modified,
            model=latest.model,
            branch=latest.branch,
            title_is_manual=bool(given),
            is_empty=not opening.is_used,
        )

    def _index(self, folder: str, scope: Scope) -> dict[str, Names]:
        path = f"{folder}/sessions-index.json"
        index = self._indexes.of(path)
        if index is None:
            scope.warnings.append(lost_names(path))
        return index or {}

    def _subagent(self, path: str) -> Session | None:
        modified = modified_at(path)
        if modified is None:
            return None
        try:
            opening = self._openings.of(path)
            latest = self._latest.of(path)
        except OSError:
            return None
        about = read_object(Path(path).with_suffix(".meta.json")) or {}
        own_folder = _sessions_folder(Path(path))
        return Session(
            id=_agent_id(path),
            title=first_text(about.get("description"), opening.prompt) or UNTITLED,
            cwd=opening.cwd,
            path=path,
            updated_at=modified,
            source="claude",
            parent_id=own_folder.name if own_folder else opening.session_id or None,
            kind="subagent",
            hidden=True,
            created_at=opening.created_at or modified,
            model=latest.model,
            branch=latest.branch,
            is_empty=opening.prompt == _WARMUP and not about,
        )

    def _agent_paths(self, transcript: Path) -> list[str]:
        own = transcript.with_suffix("") / "subagents"
        nested = own.rglob(f"{_AGENT}*.jsonl") if os.path.isdir(own) else ()
        loose = self._loose_agents.of(str(transcript.parent)).get(transcript.stem, [])
        return sorted(str(path) for path in nested if "model-calls" not in path.parts) + loose

    def _read_loose_agents(self, folder: str) -> dict[str, list[str]]:
        """Return, by session, the subagents that earlier releases put beside the sessions."""
        by_session = defaultdict(list)
        for path in sorted(map(str, Path(folder).glob(f"{_AGENT}*.jsonl"))):
            with contextlib.suppress(OSError):
                if modified_at(path):
                    by_session[self._openings.of(path).session_id].append(path)
        return by_session

    def _agents_in(self, folder: Path, scope: Scope) -> Iterator[Session]:
        name = f"{_AGENT}{scope.id_prefix}*.jsonl"
        for path in (*folder.glob(name), *folder.glob(f"*/subagents/**/{name}")):
            if "model-calls" not in path.parts and (subagent := self._subagent(str(path))):
                yield subagent


def _folder_names(project: Project) -> tuple[str, ...]:
    """Return what Claude Code calls the folders for a project's directories."""
    paths = (project.directory, str(Path(project.directory).resolve()), *project.checkouts)
    return tuple(re.sub("[^A-Za-z0-9]", "-", path)[:_LONGEST_FOLDER_NAME] for path in paths)


def _newest_first(projects: list[Path], scope: Scope) -> list[str]:
    """Return the transcripts of the sessions in these folders."""
    paths = []
    for folder in projects:
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                stem, suffix = os.path.splitext(name)
                if suffix == ".jsonl" and scope.has_id(stem) and as_uuid(stem):
                    paths.append(f"{folder}/{name}")
    return sorted(paths, key=lambda path: modified_at(path) or 0.0, reverse=True)


def _agent_id(path: str) -> str:
    return Path(path).stem.removeprefix(_AGENT)


def _sessions_folder(agent: Path) -> Path | None:
    """Return the folder of the session that a subagent's file lies in, if it lies in one."""
    for folder in agent.parents:
        if folder.name == "subagents" and as_uuid(folder.parent.name):
            return folder.parent
    return None


def _owners_path(session: Session) -> Path:
    """Return a session's transcript; for a subagent, that of the session which started it."""
    path = Path(session.path)
    if not session.is_subagent:
        return path
    beside = _sessions_folder(path) or path
    return beside.parent / f"{session.parent_id}.jsonl"
