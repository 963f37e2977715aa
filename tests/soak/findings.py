"""What a trial can find, the record of one trial, and the verdict on many."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from textwrap import indent

FILES_PER_TOLERATED_FINDING = 100
FILES_CHECKED = "files"


class Severity(Enum):
    FATAL = "fatal"  # one fails the run
    TOLERATED = "tolerated"  # they fail the run once they reach 1 file in 100
    NOTE = "note"  # a known limit, which never fails the run


class Kind(Enum):
    LOST_USER_WORK = (Severity.FATAL, "the user's work was lost")
    MERGE_LOST_LINES = (Severity.FATAL, "a merge lost lines that no dropped turn added")
    MERGE_LEFT_LINES = (Severity.FATAL, "a merge left lines that a dropped turn added")
    MERGE_DIFFERS = (Severity.FATAL, "a merge differs from git's")
    UNLISTED_WRITE = (Severity.FATAL, "a file changed that was kept or not listed")
    OTHER_WRITTEN = (Severity.FATAL, "a file under `others` changed without --also")
    WORKTREE_WRONG = (Severity.FATAL, "a worktree's file is wrong, and no warning names it")
    UNDO_INEXACT = (Severity.FATAL, "an undo was not exact")
    STACKED_UNDO_INEXACT = (Severity.FATAL, "one of several undos in a row was not exact")
    WRONG_HISTORY = (Severity.FATAL, "the model's history is not what it was")
    REFUSED = (Severity.FATAL, "grokview refused")
    CRASH = (Severity.FATAL, "grokview crashed")
    NOT_EXACT = (Severity.FATAL, "a file that only the agent changed is not as it was")
    NOT_CLEAN = (Severity.FATAL, "a file that checkpoints show to be the agent's is a conflict")
    WRONG_MODE = (Severity.FATAL, "a file that was written has the wrong mode")
    UNSTORED_DELETED = (Severity.FATAL, "a file that was merely not stored was deleted")
    WORKTREE_INEXACT = (Severity.FATAL, "a worktree differs from its checkpoint's moment")
    GIT_TOUCHED = (Severity.FATAL, "git's index, refs or stash changed")
    HOOK_FAILED = (Severity.FATAL, "the hook is off, or has a problem")
    HOOK_SEEN = (Severity.FATAL, "the model was sent something of the hook")
    DIFF_WRONG = (Severity.FATAL, "a prompt's diff is not what its turn did")
    STOPPED = (Severity.FATAL, "the trial could not go on")

    RESTORE_LOST_LINES = (Severity.TOLERATED, "a restore lost lines that no dropped turn added")
    RESTORE_LEFT_LINES = (Severity.TOLERATED, "a restore left lines that a dropped turn added")
    RESTORE_DIFFERS = (Severity.TOLERATED, "a restore differs from git's merge")
    NOT_LISTED = (Severity.TOLERATED, "a file that holds a dropped edit is not listed")
    OTHER_NOT_LISTED = (Severity.TOLERATED, "a file that a command changed is not under `others`")
    DIFF_CHANGED = (Severity.TOLERATED, "a prompt's diff is not what it was")
    FALSE_CONFLICT = (Severity.TOLERATED, "a file that only grok changed is a conflict")

    NO_SNAPSHOT = (Severity.NOTE, "a file that only grok changed has no snapshot")
    MERGE_NOT_OFFERED = (Severity.NOTE, "a file was kept that git can merge")
    WORKTREE_NAMED = (Severity.NOTE, "a worktree's file is wrong, and a warning names it")
    DIFF_LOST_TEXT = (Severity.NOTE, "a prompt's diff has changed, as it has no snapshot")
    HISTORY_WARNED = (Severity.NOTE, "the model's history differs, as a warning said it might")
    HISTORY_AFTER_GROK_REWIND = (Severity.NOTE, "the model's history differs after grok's rewind")

    def __init__(self, severity: Severity, text: str) -> None:
        self.severity = severity
        self.text = text


@dataclass(frozen=True)
class Finding:
    seed: int
    kind: Kind
    details: dict[str, object]

    def __str__(self) -> str:
        lines = [f"seed {self.seed}: {self.kind.severity.value}: {self.kind.text}"]
        for name, value in self.details.items():
            if value in (None, "", []):
                continue
            lines.append(indent(_detail(name, value), "    "))
        return "\n".join(lines)


def _detail(name: str, value: object) -> str:
    """Return `name: value`, with a list's items or a long text's lines set below the name."""
    text = "\n".join(map(str, value)) if isinstance(value, list) else str(value).rstrip()
    if "\n" in text:
        return f"{name}:\n{indent(text, '  ')}"
    return f"{name}: {text}"


@dataclass
class Report:
    """One trial's findings, and counts of what it checked."""

    seed: int
    is_verbose: bool = False
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def tell(self, line: str) -> None:
        """Print a line of the trial's story, if that was asked for."""
        if self.is_verbose:
            print(f"[{self.seed}] {line}", flush=True)

    def count(self, what: str) -> None:
        self.counts[what] += 1

    def find(self, kind: Kind, **details: object) -> None:
        finding = Finding(self.seed, kind, details)
        self.findings.append(finding)
        print(finding, flush=True)


@dataclass
class Verdict:
    """The sum of the trials' reports."""

    findings: list[Finding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, report: Report) -> None:
        self.findings += report.findings
        self.counts += report.counts
        self.counts["seeds"] += 1

    def total(self, severity: Severity) -> int:
        return sum(finding.kind.severity is severity for finding in self.findings)

    @property
    def has_failed(self) -> bool:
        if self.total(Severity.FATAL):
            return True
        tolerated = self.total(Severity.TOLERATED)
        if not tolerated:
            return False
        return tolerated * FILES_PER_TOLERATED_FINDING >= self.counts[FILES_CHECKED]

    def __str__(self) -> str:
        lines = [f"Checked: {listed_counts(self.counts)}."]
        for kind in Kind:
            seeds = [finding.seed for finding in self.findings if finding.kind is kind]
            if seeds:
                where = ", ".join(map(str, sorted(set(seeds))))
                lines.append(f"{len(seeds):5} {kind.severity.value:<9} {kind.text} (seeds {where})")
        outcome = "FAILED" if self.has_failed else "Passed"
        lines.append(
            f"{outcome}: {self.total(Severity.FATAL)} fatal, "
            f"{self.total(Severity.TOLERATED)} tolerated in {self.counts[FILES_CHECKED]} files "
            f"(1 in {FILES_PER_TOLERATED_FINDING} fails), {self.total(Severity.NOTE)} noted."
        )
        return "\n".join(lines)


def listed_counts(counts: Counter[str]) -> str:
    return ", ".join(f"{number} {what}" for what, number in sorted(counts.items()))
