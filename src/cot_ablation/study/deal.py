"""Dealing a dataset's items into rounds, and so to draws."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from cot_ablation.core.files import fingerprint
from cot_ablation.core.problem import Problem

DRAWS = 10
_MOST_IN_FIRST_SWEEP = 1000
_DEPTH_BITS = 24


@dataclass(frozen=True)
class Deal:
    draws: bytes
    """For each item. It depends on no other item, so that a row added or deleted changes no other request."""
    rounds: bytes
    """For each item, from 0. No round is empty."""
    totals: tuple[int, ...]
    """The number of items by the end of each round of the whole dataset."""

    def first_rounds(self, count: int) -> "Deal":
        draws = bytes(draw for draw, number in zip(self.draws, self.rounds, strict=True) if number < count)
        return Deal(draws, bytes(number for number in self.rounds if number < count), self.totals)


def deal(problems: Sequence[Problem], seed: int) -> Deal:
    """A sweep is a round for each draw. A large dataset has several, each doubling the items asked so far."""
    last_sweep = max(math.ceil(math.log2(len(problems) / _MOST_IN_FIRST_SWEEP)), 0)
    places = bytes(_place(problem, seed, last_sweep) for problem in problems)
    used = sorted(set(places))
    numbers = {place: number for number, place in enumerate(used)}
    return Deal(
        draws=bytes(place % DRAWS for place in places),
        rounds=bytes(numbers[place] for place in places),
        totals=tuple(accumulate(places.count(place) for place in used)),
    )


def _place(problem: Problem, seed: int, last_sweep: int) -> int:
    """A group stays together, or the rounds would not be independent."""
    lot = int(fingerprint(["round", seed, problem.group or problem.question]), 16)
    for_draw, for_sweep = divmod(lot, 1 << _DEPTH_BITS)
    # Half of all numbers have no leading zero, a quarter have one, and so on.
    leading_zeros = _DEPTH_BITS - for_sweep.bit_length()
    return max(last_sweep - leading_zeros, 0) * DRAWS + for_draw % DRAWS
