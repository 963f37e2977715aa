"""Finds a file's clues in the prompts around one, without reading any of them twice in vain."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Protocol

from grokview.store.model.evidence import Clue, Edit
from grokview.store.model.prompt_evidence import PromptWitness

_FARTHEST_LOOK = 512  # prompts that are read on either side, for a file's whole text
_MOST_FOUND = 64  # of those that have clues about it

Found = Iterator[tuple[int, list[Clue]]]  # each prompt's number with its clues, the nearest first


class PromptClues(Protocol):
    def paths_with_clues(self) -> set[str]: ...

    def clues(self, path: str) -> list[Clue]: ...


class NearbyClues:
    def __init__(self, witness: PromptWitness, during: Callable[[int], PromptClues]) -> None:
        self._witness = witness
        self._during = during
        self._paths: dict[int, set[str]] = {}  # by prompt
        self._fragments: dict[tuple[int, str], list[Clue]] = {}  # whole texts are too big to keep

    def before(self, prompt_index: int, path: str, oldest: int = 0) -> Found:
        indexes = self._witness.prompts_that_may_edit(path)
        wanted = indexes[bisect_left(indexes, oldest) : bisect_left(indexes, prompt_index)]
        return islice(self._among(wanted[::-1], path), _MOST_FOUND)

    def after(self, prompt_index: int, path: str) -> Found:
        indexes = self._witness.prompts_that_may_edit(path)
        wanted = indexes[bisect_right(indexes, prompt_index) :]
        return islice(self._among(wanted, path), _MOST_FOUND)

    def _among(self, indexes: list[int], path: str) -> Found:
        for index in indexes[:_FARTHEST_LOOK]:
            if index not in self._paths:
                self._paths[index] = self._during(index).paths_with_clues()
            if path in self._paths[index] and (clues := self._clues(index, path)):
                yield index, clues

    def _clues(self, index: int, path: str) -> list[Clue]:
        if (index, path) in self._fragments:
            return self._fragments[index, path]
        clues = self._during(index).clues(path)
        if all(isinstance(clue, Edit) and clue.fragment for clue in clues):
            self._fragments[index, path] = clues
        return clues
