"""A tool's edit, with as much of the file around it as the log has."""

from functools import lru_cache
from itertools import accumulate

from grokview.render.diffs.rows import Comparison
from grokview.render.diffs.source import UNLOGGED_REST, Source
from grokview.store.model.entries import Diff, Placement


@lru_cache(32)  # folding and unfolding ask again
def edit_comparisons(diff: Diff) -> list[Comparison]:
    """Return a comparison for each separate part of the file that the edit changed."""
    if diff.whole_file or diff.has_all_lines:
        old = Source(diff.old, diff.moved_from or diff.path)
        return [Comparison(old, Source(diff.new, diff.path))]
    return _placed(diff) or [_unplaced(diff)]


def _unplaced(diff: Diff) -> Comparison:
    """Compare the bare fragments. Whether their lines end the file is not known."""
    old, new = (_part(_ended(text), diff) for text in (diff.old, diff.new))
    return Comparison(old, new, first_numbers=None)


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"


def _part(text: str, diff: Diff) -> Source:
    return Source(text, diff.path, is_part=True)


def _placed(diff: Diff) -> list[Comparison]:
    """Return none if the log's places do not fit the edit."""
    lines = _known_lines(diff)
    waiting = sorted(diff.placements, key=lambda each: (each.line, len(each.prefix)), reverse=True)
    comparisons = []
    growth = 0  # lines gained above
    for run in _runs(sorted(lines)):
        placements = []
        while waiting and waiting[-1].line in run:
            placements.append(waiting.pop())
        texts = [lines[number] for number in run]
        old = _without_edit(texts, run.start, placements, diff)
        if old is None:
            return []
        first_numbers = (max(1, run.start - growth), run.start)
        comparison = Comparison(_part(old, diff), _part("".join(texts), diff), None, first_numbers)
        growth += len(comparison.new.lines) - len(comparison.old.lines)
        comparisons.append(comparison)
    return [] if waiting else comparisons


def _known_lines(diff: Diff) -> dict[int, str]:
    """Return, by number, the lines of the edited file that the log has all or the start of."""
    lines: dict[int, str] = {}
    for placement in diff.placements:
        # The log's context begins at the next line, so the rest of this one is missing.
        rest = "" if diff.new.endswith("\n") else UNLOGGED_REST
        edited = f"{placement.prefix}{diff.new}{rest}"
        text = placement.context_before + edited + placement.context_after
        first = placement.line - placement.context_before.count("\n")
        for number, line in enumerate(Source(text, diff.path).lines, first):
            if number not in lines or _extent(line) > _extent(lines[number]):
                lines[number] = line
    return lines


def _extent(line: str) -> tuple[bool, int]:
    return not line.endswith(UNLOGGED_REST), len(line)


def _runs(numbers: list[int]) -> list[range]:
    runs: list[range] = []
    for number in numbers:
        if runs and runs[-1].stop == number:
            runs[-1] = range(runs[-1].start, number + 1)
        else:
            runs.append(range(number, number + 1))
    return runs


def _without_edit(
    lines: list[str], first: int, placements: list[Placement], diff: Diff
) -> str | None:
    """Return the lines as they were before the edit, or None if it is not at those places."""
    text = "".join(lines)
    starts = [0, *accumulate(map(len, lines))]
    parts = []
    copied_to = 0
    for placement in placements:
        start = starts[placement.line - first] + len(placement.prefix)
        if start < copied_to or not text.startswith(diff.new, start):
            return None
        parts += [text[copied_to:start], diff.old]
        copied_to = start + len(diff.new)
    return "".join(parts) + text[copied_to:]
