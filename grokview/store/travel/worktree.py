"""A git worktree whose files are as they were at a prompt."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from grokview.store.catalog.project import find_checkout, is_within
from grokview.store.disk import writing
from grokview.store.errors import StoreError
from grokview.store.layout import POINTS
from grokview.store.log.reader import read_span
from grokview.store.log.spans import Span
from grokview.store.places import Places
from grokview.store.travel.edits import Content, edits_of, put_in, taken_out
from grokview.store.travel.files import plan_files
from grokview.store.travel.points import Points, Step
from grokview.store.travel.records import Records
from grokview.store.travel.workspace import Workspace, read_content

_MOST_NAMED = 8


@contextlib.contextmanager
def new_worktree(
    places: Places,
    records: Records,
    lineage: list[Span],
    since: int,
    session_id: str,
    warnings: list[str],
) -> Iterator[str]:
    """Yields the session's directory in the new worktree, and removes that on a failure."""
    workspace = Workspace(records.session)
    if why := workspace.why_unusable():
        raise StoreError(f"{why}. Fork without a worktree.")
    checkout = find_checkout(workspace.root)
    if checkout is None:
        raise StoreError(f"{workspace.cwd} is not in a git repository. Fork without a worktree.")
    name = session_id[-12:]
    writing.make_private_directory(places.state / "worktrees")
    tree = Path(os.path.realpath(places.state / "worktrees")) / f"{Path(checkout).name}-{name}"
    builder = _Builder(records, workspace, Path(checkout), tree, _moment(records, since))
    _git(
        checkout, "worktree", "add", "--quiet", "-b", f"grokview/{name}", str(tree), builder.commit
    )
    try:
        warnings += builder.fill(lineage, since)
        cwd = tree / os.path.relpath(workspace.root, checkout)
        cwd.mkdir(parents=True, exist_ok=True)
        yield os.path.normpath(cwd)
    except BaseException:
        with contextlib.suppress(StoreError):
            _git(checkout, "worktree", "remove", "--force", str(tree))
            _git(checkout, "branch", "-D", f"grokview/{name}")
        raise


def _moment(records: Records, since: int) -> float | None:
    """The time to go back to. None is now."""
    outline = records.outline
    times = [branch.time_ms for branch in outline.branches if branch.offset == since]
    times += [span.time_ms for span in outline.spans if span.start >= since and span.time_ms]
    return times[0] / 1000 if times else None


class _Builder:
    def __init__(
        self, records: Records, workspace: Workspace, checkout: Path, tree: Path, time: float | None
    ) -> None:
        self.records, self.workspace, self.time = records, workspace, time
        self.checkout, self.tree = checkout, tree
        try:
            self.commit = _git(checkout, "rev-parse", "--verify", "HEAD").strip()
        except StoreError as error:
            raise StoreError(f"A worktree needs a commit to start from. {error}") from None
        if time is not None:
            with contextlib.suppress(StoreError):  # the repository may keep no reflog
                then = f"HEAD@{{{int(time)} +0000}}"
                self.commit = _git(checkout, "rev-parse", "--verify", then).strip()

    def fill(self, lineage: list[Span], since: int) -> list[str]:
        """Lay uncommitted work over the commit, each file from the best witness there is."""
        doubtful = set(self._copy_unchanged())
        for name, step in self._last_snapshots(lineage, since).items():
            if name in doubtful and not self._was_committed_after(name, step.end):
                self._write(name, None if step.after is None else step.after.encode())
                doubtful.discard(name)
        for change in plan_files(self.records, since).changes:
            if is_within(change.real_path, str(self.checkout)):
                name = os.path.relpath(change.real_path, self.checkout)
                if "overwrite" in change.outcomes:
                    self._write(name, change.outcomes["overwrite"])
                    doubtful.discard(name)
                else:
                    doubtful.add(name)
        self._redo([span for span in lineage if span.branch is not None or span.is_open])
        warnings = [
            "Files that git ignores were not copied, and a command that uses an absolute path "
            f"still reaches {self.checkout}."
        ]
        if doubtful:
            names = ", ".join(sorted(doubtful)[:_MOST_NAMED]) + ", …" * (
                len(doubtful) > _MOST_NAMED
            )
            warnings.append(
                f"These have changed since and have no usable snapshot, so they are as commit "
                f"{self.commit[:8]} has them: {names}."
            )
        return warnings

    def _copy_unchanged(self) -> Iterator[str]:
        """Copy what differs from the commit and was already so then. Yields the other names."""
        listings = (
            _git(self.checkout, "diff", "--name-only", "--no-renames", "-z", self.commit, "--"),
            _git(self.checkout, "ls-files", "--others", "--exclude-standard", "-z"),
        )
        for name in filter(None, "".join(listings).split("\0")):
            source = self.checkout / name
            witness = next(path for path in (source, *source.parents) if os.path.lexists(path))
            if self.time is not None and witness.lstat().st_mtime > self.time:
                yield name
            elif witness != source:
                self._write(name, None)
            elif (source.is_symlink() or source.is_file()) and (target := self._cleared(name)):
                shutil.copy2(source, target, follow_symlinks=False)

    def _last_snapshots(self, lineage: list[Span], since: int) -> dict[str, Step]:
        points = Points(self.records.directory / POINTS, self.records.outline, lineage, until=since)
        return {
            os.path.relpath(self.workspace.resolve(step.path), self.checkout): step
            for point in points.all
            if point.owner
            for step in points.steps(point)
        }

    def _was_committed_after(self, name: str, time: float) -> bool:
        found = _git(self.checkout, "log", "-1", "--format=%ct", self.commit, "--", name).strip()
        return bool(found) and time < int(found) <= (self.time or float("inf"))

    def _redo(self, spans: list[Span]) -> None:
        """Put back the edits of a revived branch, which its rewind may have taken out."""
        for span in spans:
            for edit in edits_of(read_span(self.records.index.path, span)):
                path = self.workspace.resolve(edit.path)
                name = os.path.relpath(path, self.checkout)
                if edit.finished and self.workspace.contains(path) and self._is_safe(name):
                    with contextlib.suppress(OSError):
                        content = read_content(self.tree / name)
                        missing = edit.replaces_file or taken_out(edit, content) is None
                        if missing and (edited := put_in(edit, content)) is not None:
                            self._write(name, edited)

    def _is_safe(self, name: str) -> bool:
        inside = is_within(os.path.realpath((self.tree / name).parent), str(self.tree))
        return inside and Path(name).parts[0] != ".git"

    def _cleared(self, name: str) -> Path | None:
        target = self.tree / name
        if not self._is_safe(name) or (target.is_dir() and not target.is_symlink()):
            return None
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        return target

    def _write(self, name: str, content: Content) -> None:
        known = [path for path in (self.tree / name, self.checkout / name) if path.is_file()]
        mode = known[0].stat().st_mode & 0o777 if known else 0o666
        target = self._cleared(name)
        if target and content is not None:
            writing.write_new(target, content, mode)
        elif target:
            with contextlib.suppress(OSError):
                os.removedirs(target.parent)  # it stops at the first that is not empty


def _git(directory: Path | str, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", "--literal-pathspecs"]
    command += ["-c", "core.hooksPath=/dev/null", "-c", "diff.autoRefreshIndex=true", *arguments]
    try:
        done = subprocess.run(command, cwd=directory, capture_output=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        raise StoreError("git is not on your PATH. Install it, or fork without one.") from None
    if done.returncode:
        raise StoreError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)
