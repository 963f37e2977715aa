"""Seeded random choices."""

import random
from collections.abc import Mapping
from typing import TypeVar

Option = TypeVar("Option")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[Option, float]) -> Option:
        """Return one of the keys, each as often as its weight says."""
        return self.choices(list(weights), list(weights.values()))[0]
