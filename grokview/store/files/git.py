"""What git knows of a checkout. Reading it changes neither the index nor a ref."""

import math
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from grokview.store.disk.paths import is_within
from grokview.store.disk.states import FileState
from grokview.store.model.errors import StoreError

_LINK = "120000"
_EXECUTABLE = "100755"
_SUBMODULE = "160000"
_NAMES_AT_ONCE = 200
_BATCH_HEADER = re.compile(rb"([0-9a-f]+) blob ([0-9]+)\n")
# With these, as in a git hook, git would work on some other repository than the directory's.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "log.showSignature=false",
    "submodule.recurse=false",
    "color.ui=false",
)


class GitError(StoreError):
    """git is missing, or it failed."""


def run_git(directory: str, *arguments: str, given: bytes = b"", allowed: int = 0) -> bytes:
    """Return git's output. `allowed` is an exit code, beside 0, that is no failure."""
    command = ["git", "--no-optional-locks"]
    for setting in _SETTINGS:
        command += ["-c", setting]
    variables = {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}
    variables |= {"GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
    try:
        done = subprocess.run(
            [*command, *arguments], cwd=directory, env=variables, input=given, capture_output=True
        )
    except FileNotFoundError:
        raise GitError("git is not on your PATH. Install it, then try again.") from None
    if done.returncode not in (0, allowed):
        raise GitError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


class Commit(NamedTuple):
    id: str
    is_from_reflog: bool  # if not, it is only the last one that was made by then


class Blob(NamedTuple):
    id: str
    git_mode: str

    @property
    def is_link(self) -> bool:
        return self.git_mode == _LINK

    @property
    def is_executable(self) -> bool:
        return self.git_mode == _EXECUTABLE


class Listing(NamedTuple):
    """The real paths that git sees now, less the ignored ones."""

    files: set[str]
    sparse: set[str]  # left out of the checkout on purpose
    inner_checkouts: list[str]  # submodules, and repositories that merely lie inside


class Repository:
    def __init__(self, top: str) -> None:
        self.top = top
        self._commits: dict[float, Commit | None] = {}
        self._trees: dict[str, dict[str, Blob]] = {}
        self._read_ahead: dict[tuple[str, Blob], bytes] = {}

    def _text(self, *arguments: str, allowed: int = 0) -> str:
        return os.fsdecode(run_git(self.top, *arguments, allowed=allowed))

    def _fields(self, *arguments: str) -> list[str]:
        return self._text(*arguments).split("\0")[:-1]

    @cached_property
    def head(self) -> str | None:
        return self._text("rev-parse", "--quiet", "--verify", "HEAD", allowed=1).strip() or None

    @cached_property
    def listing(self) -> Listing:
        listing = Listing(set(), set(), [])
        for line in self._fields("ls-files", "-z", "-t", "--stage"):
            facts, _, name = line.partition("\t")
            tag, git_mode, *_ = facts.split()
            path = f"{self.top}/{name}"
            if git_mode == _SUBMODULE:
                listing.inner_checkouts.append(path)
            elif tag == "S" and not os.path.lexists(path):
                listing.sparse.add(path)
            else:
                listing.files.add(path)
        for name in self._fields("ls-files", "-z", "--others", "--exclude-standard"):
            if name.endswith("/"):
                listing.inner_checkouts.append(f"{self.top}/{name[:-1]}")
            else:
                listing.files.add(f"{self.top}/{name}")
        return listing

    @cached_property
    def inner(self) -> list["Repository"]:
        tops = dict.fromkeys(self.listing.inner_checkouts)
        return [Repository(top) for top in tops if os.path.exists(f"{top}/.git")]

    def with_inner(self) -> Iterator["Repository"]:
        yield self
        for repository in self.inner:
            yield from repository.with_inner()

    def holding(self, path: str) -> "Repository":
        """Return the innermost repository around a path."""
        for repository in self.inner:
            if is_within(path, repository.top):
                return repository.holding(path)
        return self

    @cached_property
    def _reflog(self) -> list[tuple[int, str]]:
        """When HEAD moved, in whole seconds, and to where. The newest comes first."""
        return self._moves_of("HEAD")

    def _moves_of(self, reference: str) -> list[tuple[int, str]]:
        moves = []
        listed = self._text("log", "-g", "--date=unix", "--format=%gd %H", reference, "--")
        for line in listed.splitlines():
            selector, _, commit_id = line.partition(" ")
            seconds = selector.partition("@{")[2].rstrip("}")
            if seconds.isdecimal():
                moves.append((int(seconds), commit_id))
        return moves

    def commit_at(self, time: float) -> Commit | None:
        """Return the commit that was checked out at a time, if there was one."""
        if time not in self._commits:
            self._commits[time] = self._find_commit(time)
        return self._commits[time]

    def _find_commit(self, time: float) -> Commit | None:
        if self.head is None:
            return None
        if time == math.inf:
            return Commit(self.head, is_from_reflog=True)
        for seconds, commit_id in self._reflog:
            if self._came_by(time, seconds, commit_id):
                return Commit(commit_id, is_from_reflog=True)
        until = f"--min-age={int(time)}"
        made = self._text("rev-list", "--first-parent", "--timestamp", "-n50", until, "HEAD", "--")
        for line in made.splitlines():
            timestamp, commit_id = line.split()
            if self._came_by(time, int(timestamp), commit_id):
                return Commit(commit_id, is_from_reflog=False)
        return None

    def _came_by(self, time: float, seconds: int, commit_id: str) -> bool:
        if seconds != int(time):
            return seconds < time
        # git keeps whole seconds, but a new commit's own file tells which came first.
        path = self.own_file(f"objects/{commit_id[:2]}/{commit_id[2:]}")
        return not os.path.exists(path) or os.stat(path).st_mtime <= time

    def stashed_since(self, time: float) -> dict[str, Blob]:
        """Return the uncommitted files of the stashes made after a time. The earliest counts."""
        if time == math.inf or not self._exists("refs/stash"):
            return {}
        stashed: dict[str, Blob] = {}
        for seconds, stash in self._moves_of("refs/stash"):
            if self._came_by(time, seconds, stash):
                break
            committed = self._entries(f"{stash}^1")
            files = self._entries(stash)
            if self._exists(f"{stash}^3"):  # the untracked files
                files |= self._entries(f"{stash}^3")
            stashed |= {path: blob for path, blob in files.items() if blob != committed.get(path)}
        return {path: blob for path, blob in stashed.items() if blob.git_mode != _SUBMODULE}

    def added_since(self, time: float) -> set[str]:
        """Return the files that were added by the commits that HEAD has been at since a time."""
        moves = self._reflog if self.head else []
        later = {commit_id for seconds, commit_id in moves if seconds >= time - 1}
        if not later:
            return set()
        options = ["--stdin", "--no-commit-id", "--name-only", "--diff-filter=A", "-r", "-z"]
        names = run_git(self.top, "diff-tree", *options, given="\n".join([*later, ""]).encode())
        return {f"{self.top}/{name}" for name in os.fsdecode(names).split("\0") if name}

    def ignored_now(self) -> set[str]:
        """Return the ignored files, or their directory where all in it are ignored."""
        options = ["--others", "--ignored", "--exclude-standard", "--directory", "-z"]
        return {f"{self.top}/{name}" for name in self._fields("ls-files", *options)}

    def own_file(self, name: str) -> str:
        """Return the path of a file in git's own folder."""
        return os.path.join(self.top, self._text("rev-parse", "--git-path", name).rstrip("\n"))

    def has_commit(self, commit_id: str) -> bool:
        return commit_id.isalnum() and self._exists(f"{commit_id}^{{commit}}")

    def _exists(self, revision: str) -> bool:
        return bool(self._text("rev-parse", "--quiet", "--verify", revision, allowed=1))

    def submodules(self, commit: Commit) -> set[str]:
        return self._entries(commit.id).keys() - self.tree(commit).keys()

    def _entries(self, revision: str) -> dict[str, Blob]:
        entries = {}
        for line in self._fields("ls-tree", "-r", "-z", revision):
            facts, _, name = line.partition("\t")
            git_mode, _, blob_id = facts.split()
            entries[f"{self.top}/{name}"] = Blob(blob_id, git_mode)
        return entries

    def tree(self, commit: Commit | None) -> dict[str, Blob]:
        """Return a commit's files and links, by real path."""
        if commit is None:
            return {}
        if commit.id not in self._trees:
            entries = self._entries(commit.id).items()
            self._trees[commit.id] = {p: blob for p, blob in entries if blob.git_mode != _SUBMODULE}
        return self._trees[commit.id]

    def read(self, path: str, blob: Blob) -> FileState:
        """Return a blob as git would check it out at a path. The mode is left to the caller."""
        if blob.is_link:
            return FileState(run_git(self.top, "cat-file", "blob", blob.id), is_link=True)
        if (path, blob) in self._read_ahead:
            return FileState(self._read_ahead[path, blob])
        name = os.path.relpath(path, self.top)
        return FileState(run_git(self.top, "cat-file", "--filters", f"--path={name}", blob.id))

    def read_ahead(self, blobs: dict[str, Blob]) -> None:
        """Get the files at these paths from one git, where `read` would start one for each."""
        names = {path: os.path.relpath(path, self.top) for path in blobs}
        # git takes a name to the end of its line, less the white space before it.
        paths = [path for path, name in names.items() if name.isprintable() and name[0] != " "]
        given = os.fsencode("".join(f"{blobs[path].id} {names[path]}\n" for path in paths))
        output = run_git(self.top, "cat-file", "--batch", "--filters", given=given)
        contents = _batch_contents(output, [blobs[path].id for path in paths])
        for path, content in zip(paths, contents, strict=False):
            self._read_ahead[path, blobs[path]] = content

    def blob_ids(self, paths: list[str]) -> dict[str, str]:
        """Return the ids that these regular files would get if they were added now."""
        found: dict[str, str] = {}
        for start in range(0, len(paths), _NAMES_AT_ONCE):
            some = paths[start : start + _NAMES_AT_ONCE]
            names = [os.path.relpath(path, self.top) for path in some]
            found.update(zip(some, self._text("hash-object", "--", *names).split(), strict=True))
        return found


def _batch_contents(output: bytes, ids: list[str]) -> Iterator[bytes]:
    """Yield the blobs of a batch, up to the first whose size a filter has changed.

    git gives the size from before the filter, so that one and all after it cannot be found.
    """
    place = 0
    for blob_id, following in zip_longest(ids, ids[1:]):
        header = _BATCH_HEADER.match(output, place)
        if header is None or header[1].decode() != blob_id:
            return
        end = header.end() + int(header[2])
        place = end + 1
        if following:
            is_whole = output.startswith(f"\n{following} blob ".encode(), end)
        else:
            is_whole = output[end:] == b"\n"
        if not is_whole:
            return
        yield output[header.end() : end]


def ignored(top: str, paths: Iterable[str], git_directory: str | None = None) -> set[str]:
    """Return those paths under `top` that git ignores, whether or not they exist."""
    names = {f"./{os.path.relpath(path, top)}": path for path in paths}
    if not names:
        return set()
    place = [f"--git-dir={git_directory}", "--work-tree=."] if git_directory else []
    given = os.fsencode("\0".join(names) + "\0")
    found = run_git(top, *place, "check-ignore", "-z", "--stdin", given=given, allowed=1)
    return {names[name] for name in os.fsdecode(found).split("\0") if name in names}
