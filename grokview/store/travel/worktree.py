"""A git worktree whose files are as they were at a prompt."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from grokview.store.catalog.project import find_checkout, is_within
from grokview.store.disk import writing
from grokview.store.errors import StoreError
from grokview.store.log.reader import read_span
from grokview.store.log.spans import Span
from grokview.store.places import Places
from grokview.store.session import Session
from grokview.store.travel.edits import Content, Edit, edits_of, put_in, taken_out
from grokview.store.travel.evidence import gather
from grokview.store.travel.files import plan_files
from grokview.store.travel.points import Step
from grokview.store.travel.records import Records
from grokview.store.travel.workspace import Workspace, read_content

_MOST_NAMED = 8


class Worktree:
    def __init__(self, places: Places, session: Session, session_id: str) -> None:
        self._workspace = workspace = Workspace(session)
        if why := workspace.why_unusable():
            raise StoreError(f"{why}. Fork without a worktree.")
        checkout = find_checkout(workspace.root)
        if checkout is None:
            raise StoreError(
                f"{workspace.cwd} is not in a git repository. Fork without a worktree."
            )
        self._checkout, self._branch = Path(checkout), f"grokview/{session_id[-12:]}"
        home = Path(os.path.realpath(places.state / "worktrees"))
        self._tree = home / f"{self._checkout.name}-{session_id[-12:]}"
        self.cwd = os.path.normpath(self._tree / os.path.relpath(workspace.root, checkout))

    @contextlib.contextmanager
    def made(self, records: Records, lineage: list[Span], since: int) -> Iterator[list[str]]:
        """Yields the warnings. If the block fails, the worktree and its branch go again."""
        checkout, tree = self._checkout, self._tree
        builder = _Builder(records, self._workspace, checkout, tree, _moment(records, since))
        writing.make_private_directory(tree.parent)
        _git(checkout, "worktree", "add", "--quiet", "-b", self._branch, str(tree), builder.commit)
        try:
            warnings = builder.fill(lineage, since)
            os.makedirs(self.cwd, exist_ok=True)
            yield warnings
        except BaseException:
            with contextlib.suppress(StoreError):
                _git(checkout, "worktree", "remove", "--force", str(tree))
                _git(checkout, "branch", "-D", self._branch)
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
        snapshots = self._last_snapshots()
        edits = [
            (name, span, edit)
            for span in lineage
            for edit in edits_of(read_span(self.records.index.path, span))
            if edit.finished and (name := self._name(self.workspace.resolve(edit.path)))
        ]
        doubtful = set(self._copy_unchanged([*snapshots, *(name for name, _, _ in edits)]))
        known_until = {}  # for each file that is not certain, the time of its snapshot
        for name in doubtful & snapshots.keys():
            step = snapshots[name]
            known_until[name] = self.time or 0.0
            if not self._was_committed_after(name, step.end):
                self._write(name, None if step.after is None else step.after.encode())
                known_until[name] = step.end
        known_until |= dict.fromkeys(doubtful - snapshots.keys(), 0.0)
        doubtful -= snapshots.keys()
        for name, content, is_certain in self._first_snapshots(since):
            if is_certain or name not in snapshots:
                differs = not is_certain and self._read(name) != content
                self._write(name, content)
                known_until.pop(name, None)
                doubtful = doubtful | {name} if differs else doubtful - {name}
        doubtful -= self._redo(edits, known_until)
        warnings = [
            "Files that git ignores were not copied, and a command that uses an absolute path "
            f"still reaches {self.checkout}."
        ]
        if doubtful:
            names = ", ".join(sorted(doubtful)[:_MOST_NAMED]) + ", …" * (
                len(doubtful) > _MOST_NAMED
            )
            warnings.append(
                f"These may not be just as they were, since nothing recorded them then: {names}."
            )
        return warnings

    def _copy_unchanged(self, also: Iterable[str]) -> Iterator[str]:
        """Copy what differs from the commit and was already so then. Yields the other names."""
        listings = (
            _git(self.checkout, "diff", "--name-only", "--no-renames", "-z", self.commit, "--"),
            _git(self.checkout, "ls-files", "--others", "--exclude-standard", "-z"),
        )
        for name in {*"".join(listings).split("\0"), *also} - {""}:
            source = self.checkout / name
            witness = next(path for path in (source, *source.parents) if os.path.lexists(path))
            if self.time is not None and witness.lstat().st_mtime > self.time:
                yield name
            elif witness != source:
                self._write(name, None)
            elif (source.is_symlink() or source.is_file()) and (target := self._cleared(name)):
                shutil.copy2(source, target, follow_symlinks=False)

    def _name(self, real_path: str) -> str | None:
        inside = self.workspace.contains(real_path)
        return os.path.relpath(real_path, self.checkout) if inside else None

    def _last_snapshots(self) -> dict[str, Step]:
        """The last that was taken of each file before the moment, by grok or a subagent."""
        found = {}
        for path, events in gather(self.records, 0).events.items():
            steps = [event.change for event in events if isinstance(event.change, Step)]
            steps = [step for step in steps if self.time is None or step.end < self.time + 0.001]
            if steps and (name := self._name(path)):
                found[name] = max(reversed(steps), key=lambda step: step.end)
        return found

    def _first_snapshots(self, since: int) -> Iterator[tuple[str, Content, bool]]:
        """Each file as grok next found it. That is certain only if it was in the very next turn."""
        plan = plan_files(self.records, since)
        later = (s.time_ms for s in self.records.outline.spans if s.start > since and s.is_prompt)
        next_turn = next(later, 2**62) / 1000
        for change in plan.changes:
            if "overwrite" in change.outcomes and (name := self._name(change.real_path)):
                first = plan.evidence.events[change.real_path][0]
                yield name, change.outcomes["overwrite"], first.start < next_turn

    def _was_committed_after(self, name: str, time: float) -> bool:
        found = _git(self.checkout, "log", "-1", "--format=%ct", self.commit, "--", name).strip()
        return bool(found) and time < int(found) <= (self.time or float("inf"))

    def _redo(self, edits: list[tuple[str, Span, Edit]], known_until: dict[str, float]) -> set[str]:
        """Make again the edits that no snapshot holds, or that a rewind has taken out."""
        redone = set()
        for name, span, edit in edits:
            if span.branch is not None or edit.time > known_until.get(name, float("inf")):
                content = self._read(name)
                missing = edit.replaces_file or taken_out(edit, content) is None
                if missing and (edited := put_in(edit, content)) is not None:
                    self._write(name, edited)
                    redone.add(name)
        return redone

    def _read(self, name: str) -> Content:
        with contextlib.suppress(OSError):
            return read_content(self.tree / name) if self._is_safe(name) else None
        return None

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
