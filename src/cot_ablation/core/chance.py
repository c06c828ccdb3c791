"""Seeded randomness that gives the same result on every platform and Python version."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Chance:
    """Built on `Random.random` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, *seed: object) -> None:
        self._draw = seed[:1]
        self._random = random.Random("\x1f".join(map(str, seed))).random

    def common(self, purpose: str) -> "Chance":
        """The same for all whose seeds start alike, such as the exemplars of one draw."""
        return Chance(*self._draw, purpose)

    def choice(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def between(self, low: int, high: int) -> int:
        return self.choice(range(low, high + 1))

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())
